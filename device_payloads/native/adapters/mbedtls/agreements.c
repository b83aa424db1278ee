#include "parts.h"
//
#include <mbedtls/dhm.h>
#include <mbedtls/ecdh.h>
#include <mbedtls/pk.h>

enum { X25519_BYTES = 32 };

typedef struct {
  mbedtls_dhm_context dh;
  mbedtls_ecdh_context ecdh;
  mbedtls_ecp_keypair montgomery;
} state;

static void release(void *opaque) {
  state *self = opaque;
  mbedtls_dhm_free(&self->dh);
  mbedtls_ecdh_free(&self->ecdh);
  mbedtls_ecp_keypair_free(&self->montgomery);
  free(self);
}

static long dh_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  size_t written;
  int error = mbedtls_dhm_read_public(&self->dh, input->data, input->size) ||
              mbedtls_dhm_calc_secret(&self->dh, output, input->size, &written, random_bytes, NULL);
  return error ? REFUSED : pad_left(output, written, input->size);
}

static int read_number(mbedtls_mpi *number, const char *part) {
  bytes value = key_part(part);
  return mbedtls_mpi_read_binary(number, value.data, value.size);
}

static long ecdh_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  // mbedTLS reads a point as TLS sends it, after its length.
  uint8_t point[1 + UINT8_MAX] = {(uint8_t)input->size};
  memcpy(point + 1, input->data, point[0]);
  size_t written;
  int error = mbedtls_ecdh_read_public(&self->ecdh, point, 1 + input->size) ||
              mbedtls_ecdh_calc_secret(&self->ecdh, &written, output, OUTPUT_SLACK_BYTES,
                                       random_bytes, NULL);
  return error ? REFUSED : (long)written;
}

static int load_nist_key(state *self) {
  bytes der = key_part("private");
  mbedtls_pk_context pair;
  mbedtls_pk_init(&pair);
  int error = mbedtls_pk_parse_key(&pair, der.data, der.size, NULL, 0, random_bytes, NULL) ||
              mbedtls_ecdh_get_params(&self->ecdh, mbedtls_pk_ec(pair), MBEDTLS_ECDH_OURS);
  mbedtls_pk_free(&pair);
  return error;
}

static int load_x25519_key(state *self) {
  bytes seed = key_part("seed");
  return mbedtls_ecp_read_key(MBEDTLS_ECP_DP_CURVE25519, &self->montgomery, seed.data, seed.size) ||
         mbedtls_ecdh_get_params(&self->ecdh, &self->montgomery, MBEDTLS_ECDH_OURS);
}

static long generate_once(void *opaque, const message *input, uint8_t *output) {
  (void)input, (void)output;
  mbedtls_ecp_keypair *pair = &((state *)opaque)->montgomery;
  return mbedtls_ecp_gen_key(MBEDTLS_ECP_DP_CURVE25519, pair, random_bytes, NULL) ? REFUSED : 0;
}

static bool share_pair(void *opaque) {
  const mbedtls_ecp_keypair *pair = &((state *)opaque)->montgomery;
  uint8_t part[X25519_BYTES];
  size_t size_bytes;
  if (mbedtls_ecp_write_key_ext(pair, &size_bytes, part, sizeof part)) return false;
  set_key_part("seed", part, size_bytes);
  if (mbedtls_ecp_write_public_key(pair, MBEDTLS_ECP_PF_UNCOMPRESSED, &size_bytes, part,
                                   sizeof part)) {
    return false;
  }
  set_key_part("point", part, size_bytes);
  return true;
}

instance setup_agreement(const task *job) {
  state *self = allocate(sizeof *self);
  mbedtls_dhm_init(&self->dh);
  mbedtls_ecdh_init(&self->ecdh);
  mbedtls_ecp_keypair_init(&self->montgomery);
  if (is(job->operation, "keygen")) {
    instance made = ready(generate_once, self, release);
    made.share_key = share_pair;
    return made;
  }
  if (is(job->primitive, "dh")) {
    int error = read_number(&self->dh.P, "p") || read_number(&self->dh.G, "g") ||
                read_number(&self->dh.X, "x");
    return ready_unless(error, dh_once, self, release);
  }
  int error = is(job->primitive, "ec") ? load_nist_key(self) : load_x25519_key(self);
  return ready_unless(error, ecdh_once, self, release);
}
