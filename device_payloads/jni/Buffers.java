package cipherclock;

import java.nio.ByteBuffer;

/**
 * Native memory for one side of a JNI call. An app that uses direct buffers or strings keeps its
 * data in them, so data moves between these and the harness's arrays only when the message changes.
 */
final class Buffers {
  /** For a tag, or the zero that ends a C string. */
  static final int SPARE_BYTES = 16;

  ByteBuffer input;
  ByteBuffer output;
  long from;
  long to;

  private int roomBytes;
  private Message held;

  void reserve(int sizeBytes) {
    if (sizeBytes + SPARE_BYTES <= roomBytes)
      return;
    roomBytes = sizeBytes + SPARE_BYTES;
    input = ByteBuffer.allocateDirect(roomBytes);
    output = ByteBuffer.allocateDirect(roomBytes);
    from = JniCalls.address(input);
    to = JniCalls.address(output);
  }

  /** Returns whether the message is another than the last. */
  boolean turnTo(Message message, boolean ofText) {
    if (message == held)
      return false;
    held = message;
    reserve(message.data.length);
    input.duplicate().put(ofText ? asText(message.data) : message.data);
    return true;
  }

  void forget() {
    held = null;
  }

  void fetch(byte[] into, int sizeBytes) {
    output.duplicate().get(into, 0, sizeBytes);
  }

  /** Printable ASCII, which modified UTF-8 holds in one byte each. */
  static byte[] asText(byte[] data) {
    byte[] text = new byte[data.length];
    for (int at = 0; at < data.length; at++) text[at] = (byte) ('0' + (data[at] & 63));
    return text;
  }
}
