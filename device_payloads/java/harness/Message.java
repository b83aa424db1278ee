package cipherclock;

import java.nio.ByteBuffer;

/**
 * The input of one call. A tag follows its ciphertext; an agreement's data is the peer's key; a
 * key derivation's nonce is its salt.
 */
final class Message {
  final byte[] nonce;
  final byte[] data;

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
}
