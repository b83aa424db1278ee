package cipherclock;

import java.io.BufferedReader;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;

/**
 * Runs the launch described on standard input. With the argument `list`, it says for each line of
 * input whether the library supports it. With `answer`, it adds what the library makes of a given
 * input.
 */
public final class Main {
  private Main() {}

  public static void main(String[] arguments) throws Exception {
    try {
      serve(System.in, System.out, arguments.length > 0 ? arguments[0] : "");
    } catch (IllegalArgumentException malformed) {
      System.err.println(malformed.getMessage());
      System.exit(2);
    }
    // Under app_process, the runtime's own threads would keep the process alive.
    System.exit(0);
  }

  static void serve(InputStream in, PrintStream out, String mode) throws Exception {
    // What a library prints must not join the harness's own lines.
    System.setOut(System.err);
    BufferedReader reader = new BufferedReader(new InputStreamReader(in, "US-ASCII"));
    for (String line; (line = reader.readLine()) != null;) {
      Launch launch = new Launch(Section.parse(line), reader, out);
      if (mode.equals("list") || mode.equals("answer")) {
        launch.listSupport(mode.equals("answer"));
      } else {
        launch.run();
      }
    }
    out.flush();
  }
}
