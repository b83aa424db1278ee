package cipherclock;

/** Whichever provider the runtime picks, as in an app that names none. */
final class PlatformAdapter extends Jca {
  PlatformAdapter() {
    super(null);
  }
}
