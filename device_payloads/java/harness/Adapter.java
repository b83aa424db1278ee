package cipherclock;

/**
 * All that a library offers the harness, which owns the loop and the buffers. The adapter of the
 * library "name" is the class NameAdapter.
 */
interface Adapter {
  int REFUSED = -1;

  /** An operation under a key. */
  interface Instance {
    /** Does one whole operation. Returns the number of bytes written, or REFUSED for a forgery. */
    int once(Message input, byte[] output) throws Exception;

    /** Asked only after a call, since JCA may choose the provider as late as that. */
    java.security.Provider provider();
  }

  /** An instance whose library returns a new array. Copying that would be no part of its work. */
  interface Returning extends Instance {
    /** The latest call's result, which `once` must have made but does not write to its output. */
    byte[] returned();
  }

  /** An instance that can take a message in pieces, as buffered files need. */
  interface Piecewise extends Instance {
    void begin(byte[] nonce) throws Exception;

    int update(byte[] piece, int sizeBytes, byte[] output) throws Exception;

    int finish(byte[] output) throws Exception;
  }

  /** The instance for `keygen`, whose calls write nothing. */
  interface Generator extends Instance {
    /** A SecretKey or a KeyPair. `once` must have made all of it, its public half too. */
    Object latest();
  }

  /** An instance whose provider may refuse a key only on its first use. */
  interface Hesitant extends Instance {
    /** Off the clock, once in a launch. */
    void tryKey() throws Exception;
  }

  /** A JNI call, whose batches alternate with those of the same work without the crossing. */
  interface Paired extends Instance {
    Instance baseline();

    /** The next call's message may have changed in place, and its whole output is wanted. */
    void forget();
  }

  /** A baseline that must loop in native code, or it would cross as often as its JNI call does. */
  interface Looped extends Instance {
    /** Does all but the last call of a batch. Returns whether each succeeded. */
    boolean repeat(Message input, long calls);
  }

  /** A library that can run without AES instructions. */
  interface Switchable extends Adapter {
    /** Throws unless this process was started with them off. */
    void requireAesOff() throws Exception;
  }

  /** A library with more to say about who served a case than the provider's name. */
  interface Described extends Adapter {
    String describe(Section header, Instance timed) throws Exception;
  }

  /** A library whose provider does not carry its version. */
  interface Versioned extends Adapter {
    String version();
  }

  /** The library lacks the algorithm, which is no failure. */
  final class Unsupported extends Exception {
    private static final long serialVersionUID = 1;

    Unsupported(String reason) {
      super(reason);
    }
  }

  /** `header` holds the algorithm's traits from the catalogue, and the parts of the key. */
  Instance setup(Section header, String operation) throws Exception;
}
