package android.os;

/** Tink asks it which providers to trust. */
public final class Build {
  public static final class VERSION {
    public static final int SDK_INT = SystemProperties.getInt("ro.build.version.sdk", 30);
  }
}
