package cipherclock;

/** Whichever provider the runtime picks, as in an app that names none. */
final class PlatformAdapter extends Jca implements Adapter.Switchable {
  PlatformAdapter() {
    super(null);
  }

  @Override
  public void requireAesOff() throws Unsupported {
    if (Probes.ON_ANDROID)
      throw new Unsupported("Android's providers have no switch for AES instructions");
    String options = System.getenv("JAVA_TOOL_OPTIONS");
    if (options == null || !options.contains("-XX:-UseAES"))
      throw new Unsupported("the process was started without -XX:-UseAES");
  }
}
