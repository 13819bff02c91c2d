#include "common/crypto/digest.h"

#include <sys/random.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>

#include "common/base/status.h"

namespace daybook {

// These calls fail only when memory or the library itself is broken, and a wrong digest must never
// be used, so a failure ends the process.

std::string Sha256Hex(absl::string_view bytes) {
  std::array<unsigned char, 32> digest{};
  if (EVP_Digest(bytes.data(), bytes.size(), digest.data(), nullptr, EVP_sha256(), nullptr) != 1) {
    std::abort();
  }
  return absl::BytesToHexString({reinterpret_cast<const char*>(digest.data()), digest.size()});
}

uint64_t KeyedHash(absl::string_view key, absl::string_view message) {
  std::array<unsigned char, 32> digest{};
  if (HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()),
           reinterpret_cast<const unsigned char*>(message.data()), message.size(), digest.data(),
           nullptr) == nullptr) {
    std::abort();
  }
  uint64_t value = 0;
  for (size_t i = 0; i < sizeof value; ++i) value = value << 8 | digest[i];
  return value;
}

std::string RandomHex(size_t bytes) {
  std::string random(bytes, '\0');
  if (getrandom(random.data(), bytes, 0) != static_cast<ssize_t>(bytes)) std::abort();
  return absl::BytesToHexString(random);
}

absl::StatusOr<std::string> ReadUserSecret(const Path& path) {
  absl::StatusOr<std::string> text = ReadFile(path, 4096);
  if (!text.ok()) return UsageError(text.status().message());
  absl::StripAsciiWhitespace(&*text);
  if (text->size() != 64 || !std::all_of(text->begin(), text->end(), absl::ascii_isxdigit)) {
    return UsageError(path.string(),
                      ": the user-name secret must be 64 hex digits; restore it from a backup");
  }
  return text;
}

}  // namespace daybook
