package cipherclock;

import com.google.crypto.tink.StreamingAead;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.security.GeneralSecurityException;

/** Tink's streaming AEAD. This is the channel that it writes to or reads from, and never blocks. */
final class TinkStream extends TinkAdapter.Call
    implements Adapter.Piecewise, ReadableByteChannel, WritableByteChannel {
  private final StreamingAead stream;
  private final byte[] associated;
  private final boolean encrypts;
  private WritableByteChannel sealing;
  private ReadableByteChannel opening;

  /** `unread` is null once the message has ended. */
  private ByteBuffer unread, room;

  TinkStream(StreamingAead stream, byte[] associated, boolean encrypts) {
    this.stream = stream;
    this.associated = associated;
    this.encrypts = encrypts;
  }

  @Override
  public int once(Message input, byte[] output) throws GeneralSecurityException, IOException {
    begin(input.nonce);
    room = ByteBuffer.wrap(output);
    return pass(ByteBuffer.wrap(input.data)) && pass(null) ? room.position() : Adapter.REFUSED;
  }

  @Override
  public void begin(byte[] unused) {
    sealing = null;
    opening = null;
  }

  @Override
  public int update(byte[] piece, int sizeBytes, byte[] output)
      throws GeneralSecurityException, IOException {
    room = ByteBuffer.wrap(output);
    return pass(ByteBuffer.wrap(piece, 0, sizeBytes)) ? room.position() : Adapter.REFUSED;
  }

  @Override
  public int finish(byte[] output) throws GeneralSecurityException, IOException {
    room = ByteBuffer.wrap(output);
    return pass(null) ? room.position() : Adapter.REFUSED;
  }

  /** Null ends the message. Returns false for a forgery. */
  private boolean pass(ByteBuffer piece) throws GeneralSecurityException, IOException {
    if (!encrypts)
      return open(piece);
    // Not in `begin`, since it writes the header at once.
    if (sealing == null)
      sealing = stream.newEncryptingChannel(this, associated);
    if (piece == null)
      sealing.close();
    while (piece != null && piece.hasRemaining()) sealing.write(piece);
    return true;
  }

  private boolean open(ByteBuffer piece) throws GeneralSecurityException, IOException {
    if (opening == null)
      opening = stream.newDecryptingChannel(this, associated);
    unread = piece;
    try {
      while (opening.read(room) >= 0 && (piece == null || piece.hasRemaining())) {
        // Until it has taken the whole piece, or has reached the end.
      }
      return true;
    } catch (IOException forged) {
      return false;
    }
  }

  @Override
  public int read(ByteBuffer into) {
    if (unread == null)
      return -1;
    int sizeBytes = Math.min(into.remaining(), unread.remaining());
    into.put(unread.array(), unread.position(), sizeBytes);
    unread.position(unread.position() + sizeBytes);
    return sizeBytes;
  }

  @Override
  public int write(ByteBuffer from) {
    int sizeBytes = from.remaining();
    room.put(from);
    return sizeBytes;
  }

  @Override
  public boolean isOpen() {
    return true;
  }

  @Override
  public void close() {}
}
