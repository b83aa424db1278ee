package cipherclock;

import cipherclock.Workload.Fault;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.KeyPair;
import java.util.Arrays;

/** The header's `vectors`: known answers of a user's own algorithm, each with a key of its own. */
final class Vectors {
  private static final int NUMBER = 0, SECRET = 1, POINT = 2, NONCE = 3, ASSOCIATED = 4, INPUT = 5;
  private static final int OUTPUT = 6, FIELDS = 7;

  private final Adapter adapter;
  private final Section header;
  private final ByteBuffer left;

  Vectors(Adapter adapter, Section header) {
    this.adapter = adapter;
    this.header = header;
    left = ByteBuffer.wrap(header.original("vectors")).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** Throws unless the library gives every one of them. */
  void check() throws Exception {
    do {
      byte[][] fields = next();
      if (!Arrays.equals(answer(header.text("vectors_operation"), fields), fields[OUTPUT])) {
        throw new Fault("the output differs from the known answer on line "
            + new String(fields[NUMBER], "US-ASCII"));
      }
    } while (left.hasRemaining());
  }

  /** The members of a JSON object with what the library makes of the first one's input. */
  String answerAsJson() throws Exception {
    String operation = header.text("operation");
    if (!operation.equals("keygen"))
      return member("answer", answer(operation, next()));
    Adapter.Generator generator = (Adapter.Generator) adapter.setup(header, operation);
    generator.once(new Message(new byte[0], new byte[0]), new byte[0]);
    KeyPair pair = (KeyPair) generator.latest();
    return member("answer", pair.getPrivate().getEncoded())
        + member("point", pair.getPublic().getEncoded());
  }

  /** Each field follows its length, in four bytes. */
  private byte[][] next() {
    byte[][] fields = new byte[FIELDS][];
    for (int at = 0; at < FIELDS; at++) left.get(fields[at] = new byte[left.getInt()]);
    return fields;
  }

  private byte[] answer(String operation, byte[][] fields) throws Exception {
    Section keyed =
        header.with(fields[POINT].length > 0 ? "key.private" : "key.secret", fields[SECRET])
            .with("key.point", fields[POINT])
            .with("associated", fields[ASSOCIATED]);
    return Workload.runApart(adapter, keyed, operation, new Message(fields[NONCE], fields[INPUT]),
        fields[OUTPUT].length);
  }

  private static String member(String name, byte[] value) {
    if (value == null)
      return "";
    StringBuilder digits = new StringBuilder();
    for (byte each : value)
      digits.append(Character.forDigit(each >> 4 & 15, 16))
          .append(Character.forDigit(each & 15, 16));
    return ",\"" + name + "\":\"" + digits + "\"";
  }
}
