#include "format/release/manifest.h"

#include <optional>
#include <utility>

#include <absl/strings/str_split.h>
#include <simdjson.h>

#include "common/base/status.h"
#include "common/base/text.h"
#include "common/crypto/digest.h"
#include "common/json/writer.h"

namespace daybook {
namespace {

constexpr size_t kDigestDigits = 64;
constexpr size_t kLedgerDigits = 32;
constexpr size_t kSignatureDigits = 128;
constexpr int64_t kFirstVersionWithRetracted = 2;
constexpr size_t kLargestManifest = size_t{1} << 20;

struct ParsedManifest {
  Manifest manifest;
  int64_t version = 0;
  // Empty if there is none.
  std::string signature;
};

std::string BlankSignature() { return std::string(kSignatureDigits, '0'); }

// Empty if it is no string.
std::string TextOrEmpty(simdjson::simdjson_result<simdjson::dom::element> value) {
  std::string_view text;
  return value.get(text) == simdjson::SUCCESS ? std::string(text) : "";
}

absl::Status BadManifest(absl::string_view key) {
  return Failure("the manifest is damaged or altered: its `", key, "` is missing or wrong");
}

absl::Status ReadManifestFiles(simdjson::dom::object top, FileDigests& files) {
  simdjson::dom::object listed;
  if (top["files"].get(listed) != simdjson::SUCCESS) return BadManifest("files");
  for (simdjson::dom::key_value_pair file : listed) {
    const std::string path(file.key);
    const std::string digest = TextOrEmpty(simdjson::dom::element(file.value));
    if (!IsReleasePath(path) || path == kManifestPath || !IsHexDigits(digest, kDigestDigits) ||
        !files.emplace(path, digest).second) {
      return BadManifest("files");
    }
  }
  return absl::OkStatus();
}

absl::Status ReadRetracted(simdjson::dom::object top, std::vector<DateRange>& ranges) {
  simdjson::dom::array listed;
  if (top["retracted"].get(listed) != simdjson::SUCCESS) return BadManifest("retracted");
  for (simdjson::dom::element range : listed) {
    const std::optional<Date> first = ParseDate(TextOrEmpty(range["first"]));
    const std::optional<Date> last = ParseDate(TextOrEmpty(range["last"]));
    if (!first || !last) return BadManifest("retracted");
    ranges.push_back({*first, *last});
  }
  return absl::OkStatus();
}

absl::StatusOr<ParsedManifest> ReadManifest(absl::string_view bytes) {
  simdjson::dom::parser parser(kLargestManifest);
  simdjson::dom::object top;
  if (bytes.empty() || parser.parse(bytes.data(), bytes.size()).get(top) != simdjson::SUCCESS) {
    return Failure("the manifest is damaged or altered: it is no JSON object of at most 1 MiB");
  }
  int64_t version = 0;
  if (top["format_version"].get(version) != simdjson::SUCCESS || version < 1) {
    return BadManifest("format_version");
  }
  if (version > kFormatVersion) return NewerFormat(version);

  ParsedManifest parsed;
  parsed.version = version;
  Manifest& manifest = parsed.manifest;
  manifest.generated = TextOrEmpty(top["generated"]);
  manifest.ledger_id = TextOrEmpty(top["ledger_id"]);
  manifest.ancestors_sha256 = TextOrEmpty(top["ancestors_sha256"]);
  manifest.key_sha256 = TextOrEmpty(top["key_sha256"]);
  parsed.signature = TextOrEmpty(top["signature"]);
  if (parsed.signature == BlankSignature()) parsed.signature.clear();

  if (!IsHexDigits(manifest.ledger_id, kLedgerDigits)) return BadManifest("ledger_id");
  if (top["sequence"].get(manifest.sequence) != simdjson::SUCCESS || manifest.sequence < 1) {
    return BadManifest("sequence");
  }
  if (!IsHexDigits(manifest.ancestors_sha256, kDigestDigits))
    return BadManifest("ancestors_sha256");
  if (!IsHexDigits(manifest.key_sha256, kDigestDigits)) return BadManifest("key_sha256");
  RETURN_IF_ERROR(ReadManifestFiles(top, manifest.files));
  if (version >= kFirstVersionWithRetracted)
    RETURN_IF_ERROR(ReadRetracted(top, manifest.retracted));
  return parsed;
}

// The gate's layout, in which a manifest is signed.
std::string RenderManifest(const Manifest& manifest, int64_t version,
                           const std::string& signature) {
  JsonWriter json;
  json.BeginObject().Key("format_version").Integer(version);
  json.Key("generated").String(manifest.generated);
  json.Key("ledger_id").String(manifest.ledger_id);
  json.Key("sequence").Integer(manifest.sequence);
  json.Key("ancestors_sha256").String(manifest.ancestors_sha256);
  if (version >= kFirstVersionWithRetracted) {
    json.Key("retracted").BeginArray();
    for (const DateRange& range : manifest.retracted) {
      json.BeginObject().Key("first").String(FormatDate(range.first));
      json.Key("last").String(FormatDate(range.last)).EndObject();
    }
    json.EndArray();
  }
  json.Key("files").BeginObject();
  for (const auto& [path, digest] : manifest.files) json.Key(path).String(digest);
  json.EndObject();
  json.Key("key_sha256").String(manifest.key_sha256);
  json.Key("signature").String(signature).EndObject();
  return std::move(json).Finish();
}

}  // namespace

absl::Status NewerFormat(int64_t version) {
  return Failure("the files are of format version ", version, ", and this Daybook knows only ",
                 kFormatVersion, "; upgrade Daybook");
}

std::string SignManifest(const Manifest& manifest, const SigningKey& key) {
  Manifest keyed = manifest;
  keyed.key_sha256 = key.Public().Fingerprint();
  return RenderManifest(keyed, kFormatVersion,
                        key.Sign(RenderManifest(keyed, kFormatVersion, BlankSignature())));
}

std::string DigestOfManifest(absl::string_view bytes) {
  const absl::StatusOr<ParsedManifest> parsed = ReadManifest(bytes);
  if (!parsed.ok()) return Sha256Hex(bytes);
  return Sha256Hex(RenderManifest(parsed->manifest, parsed->version, parsed->signature));
}

absl::StatusOr<Manifest> ParseManifest(absl::string_view bytes) {
  ASSIGN_OR_RETURN(ParsedManifest parsed, ReadManifest(bytes));
  return std::move(parsed.manifest);
}

absl::StatusOr<Manifest> ParseSignedManifest(absl::string_view bytes, const PublicKey& key) {
  ASSIGN_OR_RETURN(ParsedManifest parsed, ReadManifest(bytes));
  if (parsed.signature.empty()) return Failure("the manifest is unsigned: it has no signature");
  if (parsed.manifest.key_sha256 != key.Fingerprint()) {
    return Failure("the manifest's signature is by another key (",
                   parsed.manifest.key_sha256.substr(0, 16), ") than the gate key that was given (",
                   key.Fingerprint().substr(0, 16),
                   "); if the signing key was replaced, give the new public key (docs/keys.md)");
  }
  if (!IsHexDigits(parsed.signature, kSignatureDigits) ||
      !key.Verifies(RenderManifest(parsed.manifest, parsed.version, BlankSignature()),
                    parsed.signature)) {
    return Failure("the manifest was altered after signing: its signature does not hold");
  }
  if (bytes != RenderManifest(parsed.manifest, parsed.version, parsed.signature)) {
    return Failure("the manifest was altered after signing, as by a formatter; keep formatters ",
                   "off data/, and put it back with `daybook publish` or `git revert`");
  }
  return std::move(parsed.manifest);
}

std::string FormatAncestors(const Ancestors& ancestors) {
  std::string text;
  for (const std::string& digest : ancestors) absl::StrAppend(&text, digest, "\n");
  return text;
}

absl::StatusOr<Ancestors> ParseAncestors(absl::string_view bytes) {
  Ancestors ancestors;
  for (absl::string_view line : absl::StrSplit(bytes, '\n', absl::SkipEmpty())) {
    if (!IsHexDigits(line, kDigestDigits)) {
      return Failure("ancestor ", ancestors.size() + 1, " is not a SHA-256 digest");
    }
    ancestors.emplace_back(line);
  }
  return ancestors;
}

std::string DigestOfFiles(const FileDigests& files) {
  std::string lines;
  for (const auto& [path, digest] : files) {
    if (path != kPlaceholderPath) absl::StrAppend(&lines, digest, "  ", path, "\n");
  }
  return Sha256Hex(lines);
}

}  // namespace daybook
