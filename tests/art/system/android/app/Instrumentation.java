package android.app;

import android.content.Context;
import android.os.Bundle;
import java.io.PrintStream;

/** Prints what `am instrument -w` would, as Instrument.java in Android's source has it. */
public class Instrumentation {
  public static class ActivityMonitor {
    public final Activity waitForActivityWithTimeout(long limitMs) {
      return new Activity();
    }
  }

  public static class ActivityResult {}

  // Stands for the binder to `am`, which an app cannot redirect.
  private final PrintStream host = System.out;

  public void onCreate(Bundle arguments) {}

  public void onStart() {}

  public void start() {
    new Thread(this::onStart).start();
  }

  public Context getTargetContext() {
    return new Context();
  }

  public ActivityMonitor addMonitor(String activity, ActivityResult result, boolean blocks) {
    return new ActivityMonitor();
  }

  public void sendStatus(int code, Bundle status) {
    host.print(status.getString("stream"));
    host.flush();
  }

  public void finish(int code, Bundle results) {
    results.entries.forEach(
        (name, text) -> host.println("INSTRUMENTATION_RESULT: " + name + "=" + text));
    host.println("INSTRUMENTATION_CODE: " + code);
    System.exit(0);
  }
}
