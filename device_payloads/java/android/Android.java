package cipherclock;

/** The harness under app_process, which needs nothing installed. */
public final class Android {
  private Android() {}

  public static void main(String[] arguments) throws Exception {
    // Android's own handler tells only logcat, and then dies as if memory had run out.
    Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {
      error.printStackTrace();
      System.err.println(Reasons.of(error));
      System.exit(2);
    });
    liftHeapLimit();
    Main.serve(System.in, System.out, "");
    // The runtime's own threads would keep the process alive.
    System.exit(0);
  }

  /** What android:largeHeap does for an app. Without it, only the largest sizes fail. */
  private static void liftHeapLimit() {
    try {
      Class<?> runtime = Class.forName("dalvik.system.VMRuntime");
      runtime.getMethod("clearGrowthLimit").invoke(runtime.getMethod("getRuntime").invoke(null));
    } catch (ReflectiveOperationException hidden) {
      System.err.println("the heap keeps its usual limit: " + hidden);
    }
  }
}
