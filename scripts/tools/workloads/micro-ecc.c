// Agrees on a secret, then signs and verifies, on each curve.
#include "uECC.h"
#include "workload.h"

static int random_bytes(uint8_t *to, unsigned size) {
  while (size--)
    *to++ = random_below(256);
  return 1;
}

int main(void) {
  uECC_Curve curves[] = {uECC_secp160r1(), uECC_secp192r1(), uECC_secp224r1(),
                         uECC_secp256r1(), uECC_secp256k1()};
  uECC_set_rng(random_bytes);
  for (int i = 0; i < 5; i++) {
    uECC_Curve curve = curves[i];
    uint8_t private[2][32], public[2][64], secret[2][32] = {0};
    uint8_t packed[33], unpacked[64], message[32], signature[64];
    int size = uECC_curve_public_key_size(curve);
    for (int side = 0; side < 2; side++)
      REQUIRE(uECC_make_key(public[side], private[side], curve));
    for (int side = 0; side < 2; side++)
      REQUIRE(uECC_shared_secret(public[!side], private[side], secret[side],
                                 curve));
    REQUIRE(!memcmp(secret[0], secret[1], sizeof secret[0]));
    uECC_compress(public[0], packed, curve);
    uECC_decompress(packed, unpacked, curve);
    REQUIRE(!memcmp(unpacked, public[0], size) &&
            uECC_valid_public_key(unpacked, curve));
    random_bytes(message, sizeof message);
    REQUIRE(uECC_sign(private[0], message, sizeof message, signature, curve));
    REQUIRE(uECC_verify(public[0], message, sizeof message, signature, curve));
    REQUIRE(!uECC_verify(public[1], message, sizeof message, signature, curve));
    show("secret", secret[0], size / 2);
    show("signature", signature, size);
  }
}
