// Runs the library's self-tests. Then a client and a server shake hands over
// TLS 1.2, with its test certificates, and exchange text.
#include "mbedtls/aes.h"
#include "mbedtls/base64.h"
#include "mbedtls/certs.h"
#include "mbedtls/ctr_drbg.h"
#include "mbedtls/gcm.h"
#include "mbedtls/sha256.h"
#include "mbedtls/sha512.h"
#include "mbedtls/ssl.h"
#include "workload.h"
#include <time.h>

struct peer {
  mbedtls_ssl_context ssl;
  mbedtls_ssl_config config;
  struct peer *other;
  unsigned char inbox[4096];
  size_t waiting;
};
static struct peer client, server;
static mbedtls_ctr_drbg_context generator;

// The hello messages hold the time.
time_t time(time_t *unused) { return 1600000000; }

static int entropy(void *unused, unsigned char *to, size_t size) {
  while (size--)
    *to++ = random_below(256);
  return 0;
}

static int send_bytes(void *self, const unsigned char *from, size_t size) {
  struct peer *to = ((struct peer *)self)->other;
  REQUIRE(to->waiting + size <= sizeof to->inbox);
  memcpy(to->inbox + to->waiting, from, size);
  to->waiting += size;
  return size;
}

static int receive_bytes(void *self, unsigned char *to, size_t size) {
  struct peer *peer = self;
  if (peer->waiting < size)
    return MBEDTLS_ERR_SSL_WANT_READ;
  memcpy(to, peer->inbox, size);
  memmove(peer->inbox, peer->inbox + size, peer->waiting -= size);
  return size;
}

static void configure(struct peer *peer, int role, struct peer *other) {
  peer->other = other;
  REQUIRE(!mbedtls_ssl_config_defaults(&peer->config, role,
                                       MBEDTLS_SSL_TRANSPORT_STREAM,
                                       MBEDTLS_SSL_PRESET_DEFAULT));
  mbedtls_ssl_conf_rng(&peer->config, mbedtls_ctr_drbg_random, &generator);
  REQUIRE(!mbedtls_ssl_setup(&peer->ssl, &peer->config));
  mbedtls_ssl_set_bio(&peer->ssl, peer, send_bytes, receive_bytes, NULL);
}

static int has_shaken_hands(struct peer *peer) {
  int status = mbedtls_ssl_handshake(&peer->ssl);
  REQUIRE(status == 0 || status == MBEDTLS_ERR_SSL_WANT_READ);
  return status == 0;
}

int main(void) {
  int (*const self_tests[])(int) = {
      mbedtls_aes_self_test,      mbedtls_base64_self_test,
      mbedtls_ctr_drbg_self_test, mbedtls_ecp_self_test,
      mbedtls_gcm_self_test,      mbedtls_sha256_self_test,
      mbedtls_sha512_self_test};
  for (size_t i = 0; i < sizeof self_tests / sizeof *self_tests; i++)
    REQUIRE(self_tests[i](1) == 0);

  static mbedtls_x509_crt authority, certificate;
  static mbedtls_pk_context key;
  mbedtls_ctr_drbg_init(&generator);
  REQUIRE(!mbedtls_ctr_drbg_seed(&generator, entropy, NULL, NULL, 0));
  REQUIRE(!mbedtls_x509_crt_parse(&authority,
                                  (const void *)mbedtls_test_ca_crt_ec,
                                  mbedtls_test_ca_crt_ec_len));
  REQUIRE(!mbedtls_x509_crt_parse(&certificate,
                                  (const void *)mbedtls_test_srv_crt_ec,
                                  mbedtls_test_srv_crt_ec_len));
  REQUIRE(!mbedtls_pk_parse_key(&key, (const void *)mbedtls_test_srv_key_ec,
                                mbedtls_test_srv_key_ec_len, NULL, 0));
  configure(&client, MBEDTLS_SSL_IS_CLIENT, &server);
  configure(&server, MBEDTLS_SSL_IS_SERVER, &client);
  mbedtls_ssl_conf_ca_chain(&client.config, &authority, NULL);
  REQUIRE(!mbedtls_ssl_set_hostname(&client.ssl, "localhost"));
  REQUIRE(!mbedtls_ssl_conf_own_cert(&server.config, &certificate, &key));
  while (has_shaken_hands(&client) + has_shaken_hands(&server) < 2)
    ;
  puts(mbedtls_ssl_get_ciphersuite(&client.ssl));

  static unsigned char text[100000], received[1000];
  fill_with_text((char *)text, sizeof text);
  for (size_t at = 0; at < sizeof text; at += sizeof received) {
    REQUIRE(mbedtls_ssl_write(&client.ssl, text + at, sizeof received) ==
            sizeof received);
    if (at % 25000 == 0)
      show("record", server.inbox, server.waiting);
    REQUIRE(mbedtls_ssl_read(&server.ssl, received, sizeof received) ==
            sizeof received);
    REQUIRE(!memcmp(received, text + at, sizeof received));
  }
}
