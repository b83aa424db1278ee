package cipherclock;

import android.app.Activity;
import android.app.Instrumentation;
import android.content.Context;
import android.content.Intent;
import android.os.Bundle;
import android.os.PowerManager;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;

/** The harness inside an app, started by `am instrument`. android.sh supplies the arguments. */
public final class Instrumented extends Instrumentation {
  /** Some vendors never let the activity open. */
  private static final long OPEN_LIMIT_MS = 2000;

  /** The system widens an app's choice of cores a moment after its activity opens. */
  private static final int PIN_TRIES = 10, PIN_PAUSE_MS = 100;

  /** Far below the megabyte that all of a process's calls through Binder share. */
  private static final int PIECE_BYTES = 16 << 10;

  private Bundle arguments;

  @Override
  public void onCreate(Bundle given) {
    arguments = given;
    start();
  }

  @Override
  public void onStart() {
    PowerManager power = (PowerManager) getTargetContext().getSystemService(Context.POWER_SERVICE);
    PowerManager.WakeLock awake =
        power.newWakeLock(PowerManager.PARTIAL_WAKE_LOCK, "cipherclock:launch");
    Bundle result = new Bundle();
    awake.acquire();
    try {
      comeToTheFront();
      if (!pin(arguments.getString("cpus")))
        result.putString("warning", "the pin was refused");
      PrintStream out = new PrintStream(new BufferedOutputStream(new ToShell(), PIECE_BYTES));
      Main.serve(new ByteArrayInputStream(line()), out, "");
    } catch (Throwable failure) {
      result.putString("error", Reasons.of(failure));
    } finally {
      awake.release();
    }
    finish(result.containsKey("error") ? Activity.RESULT_CANCELED : Activity.RESULT_OK, result);
  }

  /** It comes in parts, since Linux limits the length of an argument. */
  private byte[] line() {
    StringBuilder line = new StringBuilder("compilation=" + arguments.getString("compilation"));
    for (int part = 0; arguments.containsKey("line" + part); part++)
      line.append(arguments.getString("line" + part));
    return line.toString().getBytes(StandardCharsets.US_ASCII);
  }

  /** `am instrument` prints this text as it is. The shell cannot always read an app's files. */
  private final class ToShell extends OutputStream {
    @Override
    public void write(byte[] text, int start, int sizeBytes) {
      Bundle status = new Bundle();
      status.putString(
          REPORT_KEY_STREAMRESULT, new String(text, start, sizeBytes, StandardCharsets.US_ASCII));
      sendStatus(0, status);
    }

    @Override
    public void write(int letter) {
      write(new byte[] {(byte) letter}, 0, 1);
    }
  }

  /** Phones keep their fastest core for the app in front, so a blank activity is opened. */
  private void comeToTheFront() {
    ActivityMonitor monitor = addMonitor(Activity.class.getName(), null, false);
    Context app = getTargetContext();
    app.startActivity(new Intent(app, Activity.class).addFlags(Intent.FLAG_ACTIVITY_NEW_TASK));
    monitor.waitForActivityWithTimeout(OPEN_LIMIT_MS);
  }

  /** An app is no child of the runner, so it does not inherit the runner's choice of cores. */
  private static boolean pin(String mask) throws InterruptedException {
    String thread = Integer.toString(android.os.Process.myTid());
    try {
      for (int tried = 0; tried < PIN_TRIES; tried++) {
        if (new ProcessBuilder("/system/bin/taskset", "-p", mask, thread).start().waitFor() == 0)
          return true;
        Thread.sleep(PIN_PAUSE_MS);
      }
      return false;
    } catch (IOException absent) {
      return false;
    }
  }
}
