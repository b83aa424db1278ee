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
final class Encapsulations implements Adapter.Instance {
  private static final String KEM = "javax.crypto.KEM";

  private final boolean encapsulates;
  private final Object keyed;
  private final Method call, capsuleOf, secretOf;
  private final Provider provider;

  Encapsulations(Jca library, Section header, boolean encapsulates) throws Exception {
    this.encapsulates = encapsulates;
    Object key = encapsulates ? library.keys.publicKey(header) : library.keys.privateKey(header);
    String name = Keys.algorithm(header);
    try {
      Class<?> type = Class.forName(KEM), result = Class.forName(KEM + "$Encapsulated");
      Object kem = library.chosen == null
          ? type.getMethod("getInstance", String.class).invoke(null, name)
          : type.getMethod("getInstance", String.class, Provider.class)
                .invoke(null, name, library.chosen);
      keyed = encapsulates ? type.getMethod("newEncapsulator", PublicKey.class).invoke(kem, key)
                           : type.getMethod("newDecapsulator", PrivateKey.class).invoke(kem, key);
      call = encapsulates ? keyed.getClass().getMethod("encapsulate")
                          : keyed.getClass().getMethod("decapsulate", byte[].class);
      capsuleOf = result.getMethod("encapsulation");
      secretOf = result.getMethod("key");
    } catch (ClassNotFoundException old) {
      throw new Adapter.Unsupported("this runtime has no " + KEM);
    } catch (InvocationTargetException wrapped) {
      throw wrapped.getCause() instanceof GeneralSecurityException
          ? (GeneralSecurityException) wrapped.getCause()
          : wrapped;
    }
    provider = library.chosen != null
        ? library.chosen
        : Security.getProvider((String) keyed.getClass().getMethod("providerName").invoke(keyed));
  }

  @Override
  public int once(Message input, byte[] output) throws ReflectiveOperationException {
    if (!encapsulates)
      return Jca.copy(((SecretKey) call.invoke(keyed, (Object) input.data)).getEncoded(), output);
    Object made = call.invoke(keyed);
    return Jca.join(
        output, (byte[]) capsuleOf.invoke(made), ((SecretKey) secretOf.invoke(made)).getEncoded());
  }

  @Override
  public Provider provider() {
    return provider;
  }
}
