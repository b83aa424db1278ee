// X25519, Ed25519 and ML-KEM-768.
#include "parts.h"

// Room for the largest of each.
enum { POINT_ROOM_BYTES = 1184, PRIVATE_ROOM_BYTES = 2400 };

typedef struct {
  uint8_t point[POINT_ROOM_BYTES], private[PRIVATE_ROOM_BYTES];
  int (*generate)(unsigned char *point, unsigned char *private);
  // What is shared of a generated key: the start of `private`, under this name.
  const char *private_name;
  size_t point_bytes, private_bytes;
} state;

static long generate_once(void *opaque, const message *input, uint8_t *output) {
  (void)input, (void)output;
  state *self = opaque;
  return self->generate(self->point, self->private) ? REFUSED : 0;
}

static bool share(void *opaque) {
  const state *self = opaque;
  set_key_part("point", self->point, self->point_bytes);
  set_key_part(self->private_name, self->private, self->private_bytes);
  return true;
}

static long agree_once(void *self, const message *input, uint8_t *output) {
  int error = crypto_scalarmult(output, ((state *)self)->private, input->data);
  return error ? REFUSED : (long)crypto_scalarmult_BYTES;
}

static long sign_once(void *self, const message *input, uint8_t *output) {
  int error =
      crypto_sign_detached(output, NULL, input->data, input->size, ((state *)self)->private);
  return error ? REFUSED : (long)crypto_sign_BYTES;
}

static long verify_once(void *self, const message *input, uint8_t *output) {
  (void)output;
  const signed_message in = split_signed(input);
  int error = in.signature.size != crypto_sign_BYTES ||
              crypto_sign_verify_detached(in.signature.data, in.text.data, in.text.size,
                                          ((state *)self)->point);
  return error ? REFUSED : 0;
}

#ifdef crypto_kem_mlkem768_SEEDBYTES
enum { CAPSULE_BYTES = crypto_kem_mlkem768_CIPHERTEXTBYTES };

static long encapsulate_once(void *self, const message *input, uint8_t *output) {
  int error = input->size != ((state *)self)->point_bytes ||
              crypto_kem_mlkem768_enc(output, output + CAPSULE_BYTES, input->data);
  return error ? REFUSED : CAPSULE_BYTES + KEM_SECRET_BYTES;
}

static long decapsulate_once(void *self, const message *input, uint8_t *output) {
  int error = input->size != CAPSULE_BYTES ||
              crypto_kem_mlkem768_dec(output, input->data, ((state *)self)->private);
  return error ? REFUSED : KEM_SECRET_BYTES;
}
#endif

// libsodium takes a private key in its expanded form.
static instance with_key(const task *job, state shape, once_function with_private,
                         once_function with_point,
                         int (*expand)(unsigned char *, unsigned char *, const unsigned char *)) {
  state *self = memcpy(allocate(sizeof shape), &shape, sizeof shape);
  if (is(job->operation, "keygen")) {
    instance made = ready(generate_once, self, free);
    made.share_key = share;
    return made;
  }
  if (is(job->operation, "encapsulate")) return ready(with_point, self, free);
  if (is(job->operation, "verify")) {
    memcpy(self->point, key_part("point").data, self->point_bytes);
    return ready(with_point, self, free);
  }
  const bytes seed = key_part("seed");
  if (expand && seed.size) {
    expand(self->point, self->private, seed.data);
  } else {
    memcpy(self->private, key_part(self->private_name).data, self->private_bytes);
  }
  return ready(with_private, self, free);
}

#define SHAPE(make, name, point_size, private_size)                    \
  (state) {                                                            \
    .generate = make, .private_name = name, .point_bytes = point_size, \
    .private_bytes = private_size                                      \
  }

instance setup_pair(const task *job) {
  if (is(job->primitive, "x25519")) {
    return with_key(
        job, SHAPE(crypto_kx_keypair, "seed", crypto_kx_PUBLICKEYBYTES, crypto_kx_SECRETKEYBYTES),
        agree_once, NULL, NULL);
  }
  if (is(job->primitive, "ed25519")) {
    return with_key(
        job, SHAPE(crypto_sign_keypair, "seed", crypto_sign_PUBLICKEYBYTES, crypto_sign_SEEDBYTES),
        sign_once, verify_once, crypto_sign_seed_keypair);
  }
#ifdef crypto_kem_mlkem768_SEEDBYTES
  if (is(job->primitive, "ml-kem-768")) {
    return with_key(
        job, SHAPE(crypto_kem_mlkem768_keypair, "private", POINT_ROOM_BYTES, PRIVATE_ROOM_BYTES),
        decapsulate_once, encapsulate_once, crypto_kem_mlkem768_seed_keypair);
  }
#endif
  return lacking();
}
