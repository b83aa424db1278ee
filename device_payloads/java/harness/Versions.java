package cipherclock;

import java.security.Provider;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The version of a provider's library. JCA's own is a number, and 1.80 is the number 1.8. */
final class Versions {
  /** As in "BouncyCastle Security Provider v1.78.1". */
  private static final Pattern IN_INFO = Pattern.compile("\\bv(\\d+(\\.\\d+)+)");

  private Versions() {}

  static String of(Adapter adapter, Provider provider) {
    if (provider != null && provider.getName().equals("AndroidOpenSSL"))
      return Surroundings.conscrypt();
    if (adapter instanceof Adapter.Versioned)
      return ((Adapter.Versioned) adapter).version();
    if (provider == null)
      return "";
    if (provider.getClass().getName().equals("org.conscrypt.OpenSSLProvider"))
      return ofConscrypt();
    String number = "" + provider.getVersion();
    // The description may also name the version of a standard, such as PKCS #1 v2.2.
    Matcher named = IN_INFO.matcher("" + provider.getInfo());
    while (named.find()) {
      if (digits(named.group(1)).equals(digits(number)))
        return named.group(1);
    }
    return number;
  }

  /** Without dots and zeros, since 1.78.1 is the number 1.7801. */
  private static String digits(String version) {
    return version.replaceAll("[.0]", "");
  }

  /** Its provider always calls itself 1.0. */
  private static String ofConscrypt() {
    try {
      Object version = Class.forName("org.conscrypt.Conscrypt").getMethod("version").invoke(null);
      StringBuilder text = new StringBuilder();
      for (String part : new String[] {"major", "minor", "patch"})
        text.append('.').append(version.getClass().getMethod(part).invoke(version));
      return text.substring(1);
    } catch (ReflectiveOperationException | NullPointerException unknown) {
      return "";
    }
  }
}
