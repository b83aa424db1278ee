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

  /** The library lacks the algorithm, which is no failure. */
  final class Unsupported extends Exception {
    private static final long serialVersionUID = 1;

    Unsupported(String reason) {
      super(reason);
    }
  }

  /** `task` holds the algorithm's facts from the catalogue, and the parts of the key. */
  Instance setup(Section task, String operation) throws Exception;
}
