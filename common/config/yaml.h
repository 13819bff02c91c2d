// The wrapper around yaml-cpp's parser, where its exceptions stop.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <yaml-cpp/yaml.h>

namespace daybook {

inline constexpr size_t kMostYamlEntries = 200'000;

struct YamlEntry {
  std::string key;
  int line = 0;
  YAML::Node value;
  // It came from a "<<" merge, and yields to an earlier entry with its key.
  bool merged = false;
};

// One document, in UTF-8, or in UTF-16 with a byte-order mark. Errors name the file and the line.
absl::StatusOr<YAML::Node> ParseYaml(const std::string& file_name, const std::string& text);

// Appends a mapping's entries: its own, then the merged ones. Null is an empty mapping.
absl::Status ListEntries(const YAML::Node& node, std::vector<YamlEntry>& entries);

}  // namespace daybook
