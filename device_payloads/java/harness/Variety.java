package cipherclock;

import cipherclock.Workload.Fault;
import java.nio.ByteBuffer;
import java.security.Key;
import java.security.KeyPair;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Checks that outputs and keys change as they should. The challenge alone cannot show that. */
final class Variety {
  private static final int MOST_CALLS = 16, RANDOM_CALLS = 8, COMPARED_BYTES = 4096;
  private static final int KEYS = 16, SEED_BYTES = 32;

  /** A pool makes calls fast, so this covers many of them: half a million at 6 ns each. */
  private static final double POOL_SPAN_NS = 3e6;

  private final Timing timing;
  private final Scope scope;

  Variety(Timing timing, Scope scope) {
    this.timing = timing;
    this.scope = scope;
  }

  /** Calls on the ring's inputs. No output may be the one before it. */
  void ofOutputs() throws Exception {
    // Some providers refuse a nonce twice in a row, so the slots go on alternating.
    byte[] previous = (timing.work.callsSoFar & 1) == 0 ? call(1) : null;
    for (int at = 0; at < Math.min(timing.calls(), MOST_CALLS) || at % 2 == 1; at++) {
      byte[] output = call(at % 2);
      if (Arrays.equals(output, previous))
        throw new Fault("two different inputs gave the same output");
      previous = output;
    }
  }

  private interface Result {
    byte[] of(byte[] output);
  }

  /**
   * Shanks's baby steps and giant steps: it keeps `stride` results in a row, and then looks at
   * every stride-th. That finds any period up to the square, with few of the looks, which can be
   * slow.
   */
  private void findRepeat(int leastCalls, Result result, String repeat) throws Exception {
    int calls = (int) (POOL_SPAN_NS / timing.fastestNs);
    int stride = Math.max(leastCalls, (int) Math.sqrt(calls));
    Set<ByteBuffer> seen = new HashSet<>();
    for (int at = 0; stride > 0 && at < stride + calls / stride; at++) {
      if (at >= stride && stride > 1)
        timing.run(stride - 1);
      if (!seen.add(ByteBuffer.wrap(result.of(call(Workload.CHALLENGE_SLOT)))))
        throw new Fault(repeat);
    }
  }

  /** No two signatures of the ring's inputs may share r, which follows from the nonce alone. */
  void ofNonces() throws Exception {
    findRepeat(RANDOM_CALLS, der -> {
      // In DER, r follows the tag and length of the sequence, and then its own.
      int start = der[1] < 0 ? 5 : 4;
      return Arrays.copyOfRange(der, start, start + (der[start - 1] & 255));
    }, "two messages were signed with one nonce");
  }

  /** No two outputs for the challenge may be the same. */
  void ofCoins() throws Exception {
    findRepeat(RANDOM_CALLS, output -> output, "an output that should be random came twice");
  }

  /**
   * No key that the timed calls generate may come twice. Returns false if a key store hides them.
   */
  boolean ofKeys(Adapter.Generator generator) throws Exception {
    if (Shortcuts.shown(generator.latest()) == null)
      return false;
    findRepeat(0,
        unused
        -> Shortcuts.shown(generator.latest()).clone(),
        "a generated key came twice, as from a pool");
    return true;
  }

  /**
   * The output is not spoilt between these calls, so one that is skipped repeats the one before.
   */
  private byte[] call(int slot) throws Exception {
    if (!timing.call(slot))
      throw new Fault(Timing.WRONG_LENGTH);
    scope.collect();
    return Arrays.copyOf(timing.work.output, Math.min(timing.work.written, COMPARED_BYTES));
  }

  /**
   * In a run of generated keys, every byte must change, and no byte may follow another. Returns
   * false if a key store hides the keys.
   */
  static boolean ofKeyBytes(Adapter.Generator generator, Message unused, int secretBytes)
      throws Exception {
    List<byte[]> keys = new ArrayList<>();
    while (keys.size() < KEYS) {
      generator.once(unused, new byte[0]);
      Object key = generator.latest();
      byte[] shown =
          (key instanceof KeyPair ? ((KeyPair) key).getPrivate() : (Key) key).getEncoded();
      if (shown == null)
        return false;
      keys.add(shown);
    }
    Set<String> seen = new HashSet<>();
    // The PKCS #8 of a key on Curve25519 ends with its seed.
    for (int fromEnd = 1; fromEnd <= (secretBytes > 0 ? secretBytes : SEED_BYTES); fromEnd++) {
      byte[] place = new byte[KEYS];
      boolean changes = false;
      for (int at = 0; at < KEYS; at++) {
        place[at] = keys.get(at)[keys.get(at).length - fromEnd];
        changes |= place[at] != place[0];
      }
      if (!changes || !seen.add(Arrays.toString(place)))
        throw new Fault("part of each generated key is not random");
    }
    return true;
  }
}
