package cipherclock;

import java.security.Provider;
import java.security.Security;

/** The system's Conscrypt on Android, and elsewhere its makers' jar, which Android never loads. */
final class ConscryptAdapter extends Jca implements Adapter.Switchable {
  ConscryptAdapter() throws Exception {
    super(Probes.ON_ANDROID ? system() : bundled());
  }

  private static Provider system() throws Unsupported {
    Provider provider = Security.getProvider("AndroidOpenSSL");
    if (provider == null)
      throw new Unsupported("this system has no Conscrypt");
    return provider;
  }

  private static Provider bundled() throws ReflectiveOperationException {
    return (Provider) Class.forName("org.conscrypt.Conscrypt")
        .getMethod("newProvider")
        .invoke(null);
  }

  @Override
  public void requireAesOff() throws Unsupported {
    if (Probes.ON_ANDROID || !System.getProperty("os.arch").equals("amd64"))
      throw new Unsupported("Conscrypt can switch AES instructions off only on an x86-64 host");
    if (System.getenv("OPENSSL_ia32cap") == null)
      throw new Unsupported("the process was started without OPENSSL_ia32cap");
  }
}
