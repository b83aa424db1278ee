package cipherclock;

import java.io.BufferedReader;
import java.io.File;
import java.io.FileReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** The functions of jni_calls.c. */
final class JniCalls {
  private static final int CONTEXT_BYTES = 1024;

  private JniCalls() {}

  static native long address(ByteBuffer buffer);
  static native int empty(int token);
  static native int region(int token, byte[] input, byte[] output, long from, long to, int size);
  static native int critical(int token, byte[] input, byte[] output, int size);
  static native int direct(int token, ByteBuffer input, ByteBuffer output, int size);
  static native String string(String input, long to, int size);
  static native int cipher(long context, byte[] nonce, byte[] input, byte[] output, int size);
  static native long loop(long context, byte[] nonce, long from, long to, int size, long calls);
  private static native int setKey(
      ByteBuffer context, byte[] key, boolean isGcm, boolean hasAesInstructions);

  /** An APK carries the library inside it; every other route names its file. */
  static void load() {
    String path = System.getProperty("cipherclock.jni");
    if (path == null) {
      System.loadLibrary("jnicalls");
    } else {
      System.load(new File(path).getAbsolutePath());
    }
  }

  static ByteBuffer keyed(byte[] key, boolean isGcm) throws Exception {
    List<String> features = cpuFeatures();
    boolean multiplies =
        features.contains("pmull") || features.contains("pclmulqdq") && features.contains("avx");
    boolean hasInstructions = features.contains("aes") && (multiplies || !isGcm);
    ByteBuffer context = ByteBuffer.allocateDirect(CONTEXT_BYTES);
    if (setKey(context, key, isGcm, hasInstructions) == 0)
      return context;
    if (isGcm)
      throw new Adapter.Unsupported(
          "libsodium has AES-GCM only in 64-bit code on a CPU with AES instructions");
    throw new Workload.Fault("the JNI library refused the key");
  }

  private static List<String> cpuFeatures() throws IOException {
    BufferedReader reader = new BufferedReader(new FileReader("/proc/cpuinfo"));
    try {
      for (String line; (line = reader.readLine()) != null;) {
        if (line.startsWith("Features") || line.startsWith("flags"))
          return Arrays.asList(line.split("\\s+"));
      }
      return Collections.emptyList();
    } finally {
      reader.close();
    }
  }
}
