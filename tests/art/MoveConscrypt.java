import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.Remapper;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Fits Android's Conscrypt to the native library that its makers publish for Linux. The arguments
 * are Android's jar, the makers' jar, and the folder for the classes.
 */
final class MoveConscrypt extends Remapper {
  private static final String ANDROIDS = "com/android/org/conscrypt";

  public static void main(String[] arguments) throws Exception {
    try (ZipFile androids = new ZipFile(arguments[0]); ZipFile makers = new ZipFile(arguments[1])) {
      for (ZipEntry entry : Collections.list(androids.entries())) {
        if (!entry.getName().startsWith(ANDROIDS) || !entry.getName().endsWith(".class"))
          continue;
        ClassNode moved = read(androids, entry.getName());
        if (moved.name.endsWith("/NativeCrypto"))
          declareNatives(moved, read(makers, "org/conscrypt/NativeCrypto.class"));
        ClassWriter writer = new ClassWriter(0);
        moved.accept(writer);
        Path file = Path.of(arguments[2], moved.name + ".class");
        Files.createDirectories(file.getParent());
        Files.write(file, writer.toByteArray());
      }
    }
  }

  private static ClassNode read(ZipFile jar, String name) throws Exception {
    ClassNode node = new ClassNode();
    new ClassReader(jar.getInputStream(jar.getEntry(name)))
        .accept(new ClassRemapper(node, new MoveConscrypt()), 0);
    return node;
  }

  /** The library refuses to load unless every method that it registers is declared. */
  private static void declareNatives(ClassNode own, ClassNode makers) {
    for (MethodNode wanted : makers.methods) {
      boolean isDeclared = own.methods.stream().anyMatch(
          each -> each.name.equals(wanted.name) && each.desc.equals(wanted.desc));
      if (!isDeclared && (wanted.access & Opcodes.ACC_NATIVE) != 0)
        own.methods.add(wanted);
    }
  }

  @Override
  public String map(String name) {
    return name.replaceAll("(com.android.)?org([./])conscrypt", "sys$2conscrypt");
  }

  /** The provider names its classes in strings. */
  @Override
  public Object mapValue(Object value) {
    return value instanceof String ? map((String) value) : super.mapValue(value);
  }
}
