package cipherclock;

import java.io.File;
import java.io.IOException;
import java.security.Provider;

/** What one timed call includes besides the operation: setting up, files, the way back. */
final class Scope implements Adapter.Instance {
  /** The first two files hold the ring's inputs. */
  private static final int RESULT_FILE = 2;

  private static final int REOPENED_FILE = RESULT_FILE + 1;

  /** Null unless each call makes a key. */
  final Adapter.Generator generator;

  /** What a round trip ends with. */
  final byte[] reopened;

  /** The header, under the key of the latest call. */
  Section keyed;

  private final Section[] keyedBySlot;
  private final Adapter adapter;
  private final Workload work;
  private final String operation;
  private final boolean usesFiles;
  private final boolean setsUp;
  private final boolean roundTrip;
  private final File[] files = new File[REOPENED_FILE + 1];
  private final byte[] piece;
  private final byte[] readBuffer;
  private final byte[] writeBuffer;
  private final byte[] sealed;
  private Adapter.Instance there;
  private Adapter.Instance back;

  /** `number` keeps apart the files of a launch's cases, which warm up in turns. */
  Scope(Adapter adapter, Section header, Adapter.Instance there, Workload work, int number)
      throws Exception {
    this.adapter = adapter;
    this.work = work;
    this.there = there;
    keyed = header;
    keyedBySlot = new Section[] {header.forSlot(0), header};
    operation = header.text("operation");
    usesFiles = header.is("scope", "file");
    setsUp = usesFiles || header.is("scope", "setup");
    roundTrip = header.is("round_trip", "1");
    back = roundTrip ? adapter.setup(keyedBySlot[0], "decrypt") : null;
    generator =
        header.is("new_key", "1") ? (Adapter.Generator) adapter.setup(header, "keygen") : null;
    piece = new byte[header.count("buffer_bytes")];
    readBuffer = new byte[usesFiles && piece.length == 0 ? work.challenge.data.length : 0];
    // JCA may hold a whole message back until it has checked the tag.
    writeBuffer = new byte[usesFiles ? work.output.length : 0];
    sealed = new byte[roundTrip ? work.outputBytes : 0];
    reopened = new byte[roundTrip ? work.output.length : 0];
    // The names never change, so that a killed launch leaves no more than one set for each
    // seat behind.
    for (int at = 0; usesFiles && at < files.length; at++)
      files[at] = new File(folder(header),
          "cipherclock-scratch-" + Interleaving.seat(header) + "-" + number + "-" + at);
  }

  static void requireSupport(Adapter adapter, Section header, Adapter.Instance there)
      throws Exception {
    if (header.is("new_key", "1"))
      adapter.setup(header, "keygen");
    if (header.count("buffer_bytes") > 0 && !(there instanceof Adapter.Piecewise))
      throw new Adapter.Unsupported("the adapter takes this algorithm's messages only whole");
    if (header.is("scope", "file") && !(folder(header).isDirectory() && folder(header).canWrite()))
      throw new Adapter.Unsupported("the storage's folder is missing or cannot be written");
  }

  private static File folder(Section header) throws IOException {
    String path = new String(header.bytes("folder"), "UTF-8");
    // An app starts in a folder that it cannot write; its temporary one is its own storage.
    boolean isAppsOwn = path.equals(".") && header.is("route", "apk");
    return new File(isAppsOwn ? System.getProperty("java.io.tmpdir") : path);
  }

  /** The instance to time, which for a plain message is the adapter's own. */
  Adapter.Instance timed() {
    return setsUp || roundTrip ? this : there;
  }

  /** The adapter's instance that served the latest call. */
  Adapter.Instance served() {
    return there;
  }

  @Override
  public Provider provider() {
    return there.provider();
  }

  @Override
  public int once(Message input, byte[] output) throws Exception {
    int slot = input == work.ring[0] ? 0 : 1;
    keyed = keyedBySlot[slot];
    if (generator != null) {
      generator.once(input, output);
      keyed = keyed.withKey(generator.latest());
    }
    if (setsUp)
      there = adapter.setup(keyed, operation);
    int written = usesFiles ? transform(there, input.nonce, slot, readBuffer, RESULT_FILE)
        : roundTrip         ? Workload.into(there, input, output)
                            : there.once(input, output);
    if (!roundTrip || written != sealed.length)
      return written;
    if (setsUp)
      back = adapter.setup(keyed, "decrypt");
    int reopenedBytes;
    if (usesFiles) {
      reopenedBytes = transform(back, input.nonce, RESULT_FILE, sealed, REOPENED_FILE);
    } else {
      // A message is a whole array, and the output has room to spare.
      System.arraycopy(output, 0, sealed, 0, written);
      reopenedBytes = Workload.into(back, new Message(input.nonce, sealed), reopened);
    }
    return reopenedBytes == input.data.length ? written : Adapter.REFUSED;
  }

  private int transform(Adapter.Instance used, byte[] nonce, int from, byte[] whole, int to)
      throws Exception {
    if (piece.length > 0) {
      Adapter.Piecewise pieces = (Adapter.Piecewise) used;
      pieces.begin(nonce);
      return Files.transform(pieces, files[from], files[to], piece, writeBuffer);
    }
    if (Files.read(files[from], whole) != whole.length)
      return Adapter.REFUSED;
    int written = Workload.into(used, new Message(nonce, whole), writeBuffer);
    if (written >= 0)
      Files.write(files[to], writeBuffer, written);
    return written;
  }

  /** Writes the input files. */
  void stage() throws IOException {
    for (int at = 0; usesFiles && at < RESULT_FILE; at++)
      Files.write(files[at], work.ring[at].data, work.ring[at].data.length);
  }

  /** Spoils every array that a call writes to. */
  void spoil() {
    Workload.spoil(work.output);
    Workload.spoil(writeBuffer);
    Workload.spoil(reopened);
  }

  /** Brings the output here, from its files or from the library, to be checked. */
  void collect() throws IOException, Workload.Fault {
    if (!usesFiles)
      Workload.fetch(there, work.written, work.output);
    if (usesFiles
        && (Files.read(files[RESULT_FILE], work.output) != work.written
            || roundTrip
                && Files.read(files[REOPENED_FILE], reopened) != work.challenge.data.length)) {
      throw new Workload.Fault("the output file is of the wrong length");
    }
  }

  void close() {
    for (int at = 0; usesFiles && at < files.length; at++) files[at].delete();
  }
}
