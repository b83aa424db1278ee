// A plain loop over the system's libsodium. Prints the mean time of a call, over 50 ms.
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { WARM_BATCHES = 3, BATCHES = 25, BATCH_NS = 2000000, ROOM_BYTES = 1 << 17 };

static _Alignas(64) unsigned char input[ROOM_BYTES], output[ROOM_BYTES], key[64], point[32],
    nonce[24];
static crypto_aead_aes256gcm_state gcm;
static size_t size_bytes;

static int seal_gcm(void) {
  return crypto_aead_aes256gcm_encrypt_afternm(output, NULL, input, size_bytes, NULL, 0, NULL,
                                               nonce, &gcm);
}

static int seal_xchacha(void) {
  return crypto_aead_xchacha20poly1305_ietf_encrypt(output, NULL, input, size_bytes, NULL, 0, NULL,
                                                    nonce, key);
}

static int hash(void) { return crypto_hash_sha256(output, input, size_bytes); }
static int agree(void) { return crypto_scalarmult(output, key, point); }
static int sign(void) { return crypto_sign_detached(output, NULL, input, size_bytes, key); }

static double now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

int main(int argc, char **argv) {
  if (argc != 3 || sodium_init() < 0) return 2;
  size_bytes = strtoul(argv[2], NULL, 10);
  crypto_sign_keypair(point, key);
  crypto_aead_aes256gcm_beforenm(&gcm, key);
  int (*call)(void) = !strcmp(argv[1], "aes-256-gcm")          ? seal_gcm
                      : !strcmp(argv[1], "xchacha20-poly1305") ? seal_xchacha
                      : !strcmp(argv[1], "sha-256")            ? hash
                      : !strcmp(argv[1], "x25519")             ? agree
                                                               : sign;
  double total_ns = 0;
  long calls = 1;
  for (int at = -WARM_BATCHES; at < BATCHES; at++) {
    const double start_ns = now_ns();
    for (long left = calls; left; left--)
      if (call()) return 1;
    const double call_ns = (now_ns() - start_ns) / (double)calls;
    if (at < 0)
      calls = (long)(BATCH_NS / call_ns) + 1;
    else
      total_ns += call_ns;
  }
  printf("%f ns\n", total_ns / BATCHES);
  return 0;
}
