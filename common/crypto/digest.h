// Hashes and random text, by OpenSSL.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include <absl/status/statusor.h>

#include "common/base/files.h"

namespace daybook {

// 64 hex digits in lower case.
std::string Sha256Hex(absl::string_view bytes);

// The first 64 bits of HMAC-SHA256, the first byte highest.
uint64_t KeyedHash(absl::string_view key, absl::string_view message);

// Twice `bytes` hex digits from the system's generator.
std::string RandomHex(size_t bytes);

// The user-name secret: a file of 64 hex digits, which are the key as text.
absl::StatusOr<std::string> ReadUserSecret(const Path& path);

}  // namespace daybook
