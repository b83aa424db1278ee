package cipherclock;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.Provider;
import java.security.PublicKey;
import java.security.Security;
import javax.crypto.SecretKey;

/** JCA's KEM, by reflection since Java 8 lacks it. That costs nanoseconds beside microseconds. */
final class Encapsulations implements Adapter.Hesitant {
  private static final String KEM = "javax.crypto.KEM";

  private final Section header;
  private final Provider chosen;

  /** Null when decapsulating. */
  private final Peers peers;

  private final Object kem;
  private final Method withKey, call, capsuleOf, secretOf;

  /** The decapsulator, or the latest peer's encapsulator. */
  private Object keyed;

  Encapsulations(Jca library, Section header, boolean encapsulates) throws Exception {
    this.header = header;
    chosen = library.chosen;
    peers = encapsulates ? new Peers(library.keys, header) : null;
    PrivateKey own = encapsulates ? null : library.keys.privateKey(header);
    String name = Keys.algorithm(header);
    try {
      Class<?> type = Class.forName(KEM), result = Class.forName(KEM + "$Encapsulated");
      kem = chosen == null
          ? invoke(type.getMethod("getInstance", String.class), null, name)
          : invoke(type.getMethod("getInstance", String.class, Provider.class), null, name, chosen);
      withKey = encapsulates ? type.getMethod("newEncapsulator", PublicKey.class)
                             : type.getMethod("newDecapsulator", PrivateKey.class);
      call = encapsulates ? withKey.getReturnType().getMethod("encapsulate")
                          : withKey.getReturnType().getMethod("decapsulate", byte[].class);
      capsuleOf = result.getMethod("encapsulation");
      secretOf = result.getMethod("key");
    } catch (ClassNotFoundException old) {
      throw new Adapter.Unsupported("this runtime has no " + KEM);
    }
    if (!encapsulates)
      keyed = invoke(withKey, kem, own);
  }

  private static Object invoke(Method method, Object target, Object... arguments) throws Exception {
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException wrapped) {
      throw wrapped.getCause() instanceof GeneralSecurityException
          ? (GeneralSecurityException) wrapped.getCause()
          : wrapped;
    }
  }

  @Override
  public void tryKey() throws Exception {
    try {
      if (peers != null)
        keyed = invoke(withKey, kem, peers.parse(header.bytes("key.point")));
    } catch (GeneralSecurityException fault) {
      throw Jca.asUnsupported(fault);
    }
  }

  @Override
  public int once(Message input, byte[] output) throws Exception {
    if (peers == null)
      return Jca.copy(((SecretKey) call.invoke(keyed, (Object) input.data)).getEncoded(), output);
    keyed = withKey.invoke(kem, peers.parse(input.data));
    Object made = call.invoke(keyed);
    return Jca.join(
        output, (byte[]) capsuleOf.invoke(made), ((SecretKey) secretOf.invoke(made)).getEncoded());
  }

  @Override
  public Provider provider() {
    if (chosen != null || keyed == null)
      return chosen;
    try {
      return Security.getProvider(
          (String) keyed.getClass().getMethod("providerName").invoke(keyed));
    } catch (ReflectiveOperationException unknown) {
      return null;
    }
  }
}
