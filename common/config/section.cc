#include "common/config/section.h"

#include <algorithm>
#include <filesystem>
#include <list>

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>

#include "common/base/encoding.h"
#include "common/base/status.h"
#include "common/base/text.h"
#include "common/config/yaml.h"

namespace daybook {
namespace {

// What an editor or a word processor put into a key or a value; empty if it is as it was meant.
absl::string_view SlipIn(absl::string_view text) {
  if (!IsUtf8(text)) return kNotUtf8;
  if (absl::StartsWith(text, "\u00A0") || absl::StrContains(text, ":\u00A0")) {
    return "has a no-break space; use a plain one";
  }
  const bool curly = absl::StartsWith(text, "\u201C") || absl::StartsWith(text, "\u2018");
  return curly ? "is in curly quotes; use straight ones" : "";
}

}  // namespace

struct ConfigSection::Mapping {
  // The entry for `key`, which is known from now on; null where it is missing or null.
  const YamlEntry* Take(const std::string& key) {
    known.push_back(key);
    const YamlEntry* entry = Find(key);
    return entry == nullptr || entry->value.IsNull() ? nullptr : entry;
  }

  const YamlEntry* Find(const std::string& key) const {
    const auto found = places.find(key);
    return found == places.end() ? nullptr : &entries[found->second];
  }

  std::string PathOf(const std::string& key) const {
    return path.empty() || key.empty() ? path + key : absl::StrCat(path, ".", key);
  }

  std::string path;
  int line = 1;
  std::vector<YamlEntry> entries;
  absl::flat_hash_map<std::string, size_t> places;
  absl::flat_hash_map<std::string, Mapping*> children;
  std::vector<std::string> known;
  bool strict = false;
};

struct ConfigSection::File {
  void Fail(int line, const std::string& key, const std::string& problem) {
    error.Update(UsageError(name, ":", line, ": ", key, key.empty() ? "" : ": ", problem));
  }

  void Check(int line, const std::string& key, const std::string& text) {
    const absl::string_view slip = SlipIn(text);
    if (!slip.empty()) Fail(line, key, absl::StrCat(Quoted(text), " ", slip));
  }

  Mapping* Add(std::string path, int line, const YAML::Node& node) {
    Mapping& mapping = mappings.emplace_back();
    mapping.path = std::move(path);
    mapping.line = line;
    Check(line, mapping.path, node.Scalar());
    // Aliases can make a small file describe a huge tree.
    if (mappings.size() > kMostYamlEntries) {
      Fail(line, mapping.path, "too many entries; use fewer aliases");
    } else if (const absl::Status status = ListEntries(node, mapping.entries); !status.ok()) {
      Fail(line, mapping.path, std::string(status.message()));
    }
    for (size_t i = 0; i < mapping.entries.size(); ++i) {
      const YamlEntry& entry = mapping.entries[i];
      if (!mapping.places.try_emplace(entry.key, i).second && !entry.merged) {
        Fail(entry.line, mapping.PathOf(entry.key), "given twice; remove one");
      }
      Check(entry.line, mapping.path, entry.key);
      Check(entry.line, mapping.PathOf(entry.key), entry.value.Scalar());
    }
    return &mapping;
  }

  bool IsStray(const YamlEntry& entry) const {
    std::vector<YamlEntry> entries = {entry};
    if (entry.value.IsMap()) ListEntries(entry.value, entries).IgnoreError();
    return std::any_of(entries.begin(), entries.end(), [&](const YamlEntry& each) {
      return std::count(guarded.begin(), guarded.end(), absl::AsciiStrToLower(each.key)) > 0;
    });
  }

  std::string name;
  std::string folder;
  std::vector<std::string> guarded;
  std::string guarded_remedy;
  std::list<Mapping> mappings;
  absl::Status error;
};

absl::StatusOr<ConfigSection> ConfigSection::Parse(const std::string& file_name,
                                                   const std::string& text,
                                                   const std::string& folder) {
  ASSIGN_OR_RETURN(const YAML::Node top, ParseYaml(file_name, text));
  auto file = std::make_shared<File>();
  file->name = file_name;
  file->folder = folder;
  Mapping* mapping = file->Add("", 1, top);
  return ConfigSection(std::move(file), mapping);
}

std::optional<std::string> ConfigSection::Scalar(const std::string& key) {
  const YamlEntry* entry = mapping_->Take(key);
  if (entry == nullptr) return std::nullopt;
  if (!entry->value.IsScalar()) {
    Fail(key, "expected one value, not a list or a mapping; put text with [ or { in quotes");
    return std::nullopt;
  }
  return std::string(absl::StripAsciiWhitespace(entry->value.Scalar()));
}

void ConfigSection::Read(const std::string& key, std::string& value) {
  if (auto text = Scalar(key)) value = *std::move(text);
}

void ConfigSection::Read(const std::string& key, bool& value) {
  const auto text = Scalar(key);
  if (text && !YAML::convert<bool>::decode(YAML::Node(absl::AsciiStrToLower(*text)), value)) {
    Fail(key, absl::StrCat("expected true or false, not ", Quoted(*text)));
  }
}

void ConfigSection::Read(const std::string& key, int64_t& value, int64_t least, int64_t most) {
  const auto text = Scalar(key);
  if (!text) return;
  int64_t number = 0;
  if (absl::SimpleAtoi(*text, &number) && number >= least && number <= most) {
    value = number;
    return;
  }
  Fail(key,
       absl::StrCat("expected a whole number from ", least, " to ", most, ", not ", Quoted(*text)));
}

void ConfigSection::Read(const std::string& key, double& value, double least, double most) {
  std::optional<double> given;
  Read(key, given, least, most);
  value = given.value_or(value);
}

void ConfigSection::Read(const std::string& key, std::optional<double>& value, double least,
                         double most) {
  const auto text = Scalar(key);
  if (!text) return;
  double number = 0;
  if (absl::SimpleAtod(*text, &number) && number >= least && number <= most) {
    value = number;
    return;
  }
  Fail(key, absl::StrCat("expected a number from ", least, " to ", most,
                         ", with a point for decimals and no unit, not ", Quoted(*text)));
}

void ConfigSection::Read(const std::string& key, std::optional<Date>& value) {
  const auto text = Scalar(key);
  if (!text || text->empty()) return;
  value = ParseDate(*text);
  if (!value) Fail(key, absl::StrCat("expected a date as YYYY-MM-DD, not ", Quoted(*text)));
}

void ConfigSection::Read(const std::string& key, std::vector<std::string>& values) {
  const YamlEntry* entry = mapping_->Take(key);
  if (entry == nullptr) return;
  const YAML::Node& list = entry->value;
  if (!list.IsSequence() ||
      !std::all_of(list.begin(), list.end(), [](const auto& item) { return item.IsScalar(); })) {
    Fail(key, "expected a list of values, as in [one, two]");
    return;
  }
  values.clear();
  for (const auto& item : list) {
    file_->Check(entry->line, mapping_->PathOf(key), item.Scalar());
    values.emplace_back(absl::StripAsciiWhitespace(item.Scalar()));
  }
}

void ConfigSection::ReadPath(const std::string& key, std::string& value) {
  const auto text = Scalar(key);
  if (!text) return;
  std::error_code ignored;
  value = text->empty()
              ? ""
              : std::filesystem::absolute(std::filesystem::path(file_->folder) / *text, ignored);
}

void ConfigSection::ReadSpan(const std::string& key, int64_t& seconds, int64_t least,
                             int64_t most) {
  const auto text = Scalar(key);
  if (!text) return;
  std::optional<int64_t> span = ParseSpan(*text);
  if (!span) span = ParseSpan(*text + "s");
  if (span && *span >= least && *span <= most) {
    seconds = *span;
    return;
  }
  Fail(key, absl::StrCat("expected from ", least, " to ", most,
                         " seconds, as a number or a span such as 5m, not ", Quoted(*text)));
}

void ConfigSection::ReadChoice(const std::string& key, std::string& value,
                               const std::vector<std::string>& choices) {
  const auto text = Scalar(key);
  if (!text) return;
  for (const std::string& choice : choices) {
    if (absl::AsciiStrToLower(*text) != absl::AsciiStrToLower(choice)) continue;
    value = choice;
    return;
  }
  Fail(key,
       absl::StrCat("expected one of ", absl::StrJoin(choices, ", "), ", not ", Quoted(*text)));
}

ConfigSection ConfigSection::Child(const std::string& key) {
  Mapping*& child = mapping_->children[key];
  if (child == nullptr) {
    const YamlEntry* entry = mapping_->Take(key);
    child = entry == nullptr ? file_->Add(mapping_->PathOf(key), mapping_->line, YAML::Node())
                             : file_->Add(mapping_->PathOf(key), entry->line, entry->value);
  }
  return {file_, child};
}

std::vector<ConfigSection> ConfigSection::Items(const std::string& key) {
  std::vector<ConfigSection> items;
  const YamlEntry* entry = mapping_->Take(key);
  if (entry == nullptr) return items;
  if (!entry->value.IsSequence()) {
    Fail(key, "expected a list; start each entry with \"- \"");
    return items;
  }
  for (const auto& item : entry->value) {
    const std::string path = absl::StrCat(mapping_->PathOf(key), "[", items.size(), "]");
    items.push_back({file_, file_->Add(path, item.Mark().line + 1, item)});
  }
  return items;
}

std::vector<std::string> ConfigSection::Keys() const {
  std::vector<std::string> keys;
  for (const YamlEntry& entry : mapping_->entries) {
    if (mapping_->Find(entry.key) == &entry) keys.push_back(entry.key);
  }
  return keys;
}

bool ConfigSection::Has(const std::string& key) const {
  const YamlEntry* entry = mapping_->Find(key);
  return entry != nullptr && !entry->value.IsNull();
}

void ConfigSection::Require(const std::string& key) {
  if (!Has(key)) Fail(key, "missing; it is required");
}

void ConfigSection::RefuseUnknownKeys() { mapping_->strict = true; }

void ConfigSection::RefuseStrayKeys(const std::vector<std::string>& keys,
                                    const std::string& remedy) {
  file_->guarded = keys;
  file_->guarded_remedy = remedy;
}

void ConfigSection::Fail(const std::string& key, const std::string& problem) {
  const YamlEntry* entry = mapping_->Find(key);
  file_->Fail(entry == nullptr ? mapping_->line : entry->line, mapping_->PathOf(key), problem);
}

absl::Status ConfigSection::Finish(std::vector<std::string>& warnings) {
  constexpr size_t kMostWarnings = 50;
  for (Mapping& mapping : file_->mappings) {
    std::sort(mapping.known.begin(), mapping.known.end());
    for (const YamlEntry& entry : mapping.entries) {
      if (std::binary_search(mapping.known.begin(), mapping.known.end(), entry.key)) continue;
      if (!mapping.strict && file_->IsStray(entry)) {
        file_->Fail(entry.line, mapping.PathOf(entry.key), "unknown key; " + file_->guarded_remedy);
      }
      if (!file_->error.ok()) return file_->error;
      if (!mapping.strict && warnings.size() >= kMostWarnings) continue;
      std::string problem = "unknown key";
      if (!mapping.known.empty()) {
        absl::StrAppend(&problem, "; did you mean ", Nearest(entry.key, mapping.known), "?");
      }
      if (mapping.strict) {
        file_->Fail(entry.line, mapping.PathOf(entry.key), problem);
      } else {
        warnings.push_back(absl::StrCat(file_->name, ":", entry.line, ": ",
                                        mapping.PathOf(entry.key), ": ", problem));
      }
    }
  }
  return file_->error;
}

}  // namespace daybook
