package cipherclock;

import java.security.Provider;

/** Stands in for the adapter of a user's library that cannot be loaded here, and says why. */
abstract class Unloadable implements Adapter {
  static final String ON_A_HOST = "its aar has native libraries, which load only on Android";
  static final String OTHER_ABI = "its aar has no native libraries for this device's ABI";

  private final String reason;

  Unloadable(String reason) {
    this.reason = reason;
  }

  @Override
  public Instance setup(Section header, String operation) throws Unsupported {
    throw new Unsupported(reason);
  }

  /** The system's classes come first, so its provider could be timed under the user's name. */
  static Provider unlessHidden(Provider own) throws Unsupported {
    if (own.getClass().getClassLoader() != Unloadable.class.getClassLoader())
      throw new Unsupported("the system has a class of its provider's name, which hides its own");
    return own;
  }
}
