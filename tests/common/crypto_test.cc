#include <gtest/gtest.h>

#include "common/crypto/digest.h"
#include "common/crypto/signing.h"

namespace daybook {
namespace {

TEST(Digest, MatchesThePublishedVectors) {
  EXPECT_EQ(Sha256Hex("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  // RFC 4231, case 2.
  EXPECT_EQ(KeyedHash("Jefe", "what do ya want for nothing?"), 0x5bdcc146bf60754eULL);
}

TEST(Signing, OnlyTheSignedBytesVerifyAndOnlyWithTheirKey) {
  const TemporaryFolder folder = *TemporaryFolder::Make();
  const SigningKey made = SigningKey::Generate();
  ASSERT_TRUE(WriteFile(folder.path() / "private", made.Pem()).ok());
  ASSERT_TRUE(WriteFile(folder.path() / "public", made.Public().Pem()).ok());
  const std::string signature = SigningKey::Read(folder.path() / "private")->Sign("release");
  const PublicKey key = *PublicKey::Read(folder.path() / "public");

  EXPECT_TRUE(key.Verifies("release", signature));
  EXPECT_FALSE(key.Verifies("release ", signature));
  EXPECT_FALSE(key.Verifies("release", "not hex"));
  EXPECT_FALSE(SigningKey::Generate().Public().Verifies("release", signature));
  EXPECT_FALSE(PublicKey::Read(folder.path() / "private").ok());
  EXPECT_FALSE(SigningKey::Read(folder.path() / "public").ok());
}

}  // namespace
}  // namespace daybook
