// Ed25519 keys, in the PEM forms that `openssl genpkey` and `openssl pkey -pubout` write.
#pragma once

#include <string>
#include <utility>

#include <absl/status/statusor.h>

#include "common/base/files.h"

namespace daybook {

class PublicKey {
 public:
  // A missing or wrong file is a usage error.
  static absl::StatusOr<PublicKey> Read(const Path& path);

  // `signature` is 128 hex digits in lower case.
  bool Verifies(absl::string_view message, absl::string_view signature) const;
  // SHA-256 of the key's 32 bytes, in hex.
  std::string Fingerprint() const;
  std::string Pem() const;

 private:
  friend class SigningKey;
  explicit PublicKey(std::string bytes) : bytes_(std::move(bytes)) {}
  std::string bytes_;
};

class SigningKey {
 public:
  static SigningKey Generate();
  // A missing or wrong file is a usage error.
  static absl::StatusOr<SigningKey> Read(const Path& path);

  // 128 hex digits; the same for the same message.
  std::string Sign(absl::string_view message) const;
  PublicKey Public() const;
  std::string Pem() const;

 private:
  explicit SigningKey(std::string bytes) : bytes_(std::move(bytes)) {}
  std::string bytes_;
};

}  // namespace daybook
