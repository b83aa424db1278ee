package cipherclock;

/** The input of one call. A tag follows its ciphertext; an agreement's data is the peer's key. */
final class Message {
  final byte[] nonce;
  final byte[] data;

  Message(byte[] nonce, byte[] data) {
    this.nonce = nonce;
    this.data = data;
  }
}
