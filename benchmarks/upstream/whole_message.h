// A loop for `openssl speed` that encrypts whole messages under a key already set, as we do. Its
// own loops stream CBC and ChaCha20-Poly1305 with no nonce or tag, and key GCM for each message.
static int whole_message_loop(void *args) {
  const loopargs_t *own = *(loopargs_t **)args;
  unsigned char tag[16];
  OSSL_PARAM wanted[] = {OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TAG, tag, sizeof tag),
                         OSSL_PARAM_END};
  const int has_tag = mode_op != EVP_CIPH_CBC_MODE && mode_op != EVP_CIPH_CTR_MODE;
  // Speed switches padding off for every cipher, which each new nonce would then do again.
  if (mode_op != EVP_CIPH_CBC_MODE) EVP_CIPHER_CTX_clear_flags(own->ctx, EVP_CIPH_NO_PADDING);
  int count = 0, written;
  for (; run; count++) {
    if (!EVP_EncryptInit_ex2(own->ctx, NULL, NULL, iv, NULL) ||
        !EVP_EncryptUpdate(own->ctx, own->buf, &written, own->buf, lengths[testnum]) ||
        !EVP_EncryptFinal_ex(own->ctx, own->buf + written, &written) ||
        (has_tag && !EVP_CIPHER_CTX_get_params(own->ctx, wanted))) {
      return -1;
    }
  }
  return count;
}
