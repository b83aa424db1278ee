package cipherclock;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The input of one call. A tag follows its ciphertext; a key derivation's nonce is its salt. To
 * agree or to encapsulate, the data is the peer's public key as it was sent, so each call parses
 * it.
 */
final class Message {
  final byte[] nonce;
  final byte[] data;

  /** Null unless an adapter has asked for them. */
  private byte[] text, signature;

  Message(byte[] nonce, byte[] data) {
    this.nonce = nonce;
    this.data = data;
  }

  /** The input of `verify`: the message, its signature, and the signature's length in two bytes. */
  Message signedWith(byte[] signature) {
    ByteBuffer joined = ByteBuffer.allocate(data.length + signature.length + 2);
    return new Message(
        nonce, joined.put(data).put(signature).putShort((short) signature.length).array());
  }

  int signatureBytes() {
    return (data[data.length - 2] & 255) << 8 | data[data.length - 1] & 255;
  }

  /** The signed message, for a library that takes only whole arrays. It is copied out once. */
  byte[] text() {
    if (text == null)
      split();
    return text;
  }

  /** Its signature, likewise. */
  byte[] signature() {
    if (signature == null)
      split();
    return signature;
  }

  /** The harness calls this, off the clock, after it has written to `data`. */
  void changed() {
    if (text != null)
      split();
  }

  private void split() {
    int end = data.length - 2, start = end - signatureBytes();
    text = Arrays.copyOf(data, start);
    signature = Arrays.copyOfRange(data, start, end);
  }
}
