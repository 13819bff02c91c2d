// Reads one mapping of a configuration file into typed values.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/statusor.h>

#include "common/base/calendar.h"

namespace daybook {

// A missing or null key leaves the variable as it was. A wrong value is recorded with its file,
// line and key, and reading goes on; Finish gives the first such error. A key that no call asked
// for is unknown. Copies refer to the same mapping.
class ConfigSection {
 public:
  // The top of a file. Relative paths in it start from `folder`.
  static absl::StatusOr<ConfigSection> Parse(const std::string& file_name, const std::string& text,
                                             const std::string& folder);

  void Read(const std::string& key, std::string& value);
  void Read(const std::string& key, bool& value);
  void Read(const std::string& key, int64_t& value, int64_t least, int64_t most);
  void Read(const std::string& key, double& value, double least, double most);
  void Read(const std::string& key, std::optional<double>& value, double least, double most);
  void Read(const std::string& key, std::optional<Date>& value);
  void Read(const std::string& key, std::vector<std::string>& values);
  // A path, made absolute.
  void ReadPath(const std::string& key, std::string& value);
  // Seconds, from a number or a span such as "5m".
  void ReadSpan(const std::string& key, int64_t& seconds, int64_t least, int64_t most);
  void ReadChoice(const std::string& key, std::string& value,
                  const std::vector<std::string>& choices);

  // An empty section where the key is missing.
  ConfigSection Child(const std::string& key);
  // A list of mappings.
  std::vector<ConfigSection> Items(const std::string& key);
  // Every key, in the file's order, for a mapping whose keys the operator chooses.
  std::vector<std::string> Keys() const;

  bool Has(const std::string& key) const;
  void Require(const std::string& key);
  // Makes an unknown key here an error, not a warning.
  void RefuseUnknownKeys();
  // Anywhere in the file, an unknown key that is one of `keys`, or has one directly under it, is
  // an error that ends with `remedy`.
  void RefuseStrayKeys(const std::vector<std::string>& keys, const std::string& remedy);
  // Records an error; `problem` gives the cause and the remedy.
  void Fail(const std::string& key, const std::string& problem);

  // For the whole file: the first error, and a warning for each unknown key.
  absl::Status Finish(std::vector<std::string>& warnings);

 private:
  struct File;
  struct Mapping;
  ConfigSection(std::shared_ptr<File> file, Mapping* mapping)
      : file_(std::move(file)), mapping_(mapping) {}
  std::optional<std::string> Scalar(const std::string& key);

  std::shared_ptr<File> file_;
  Mapping* mapping_;
};

}  // namespace daybook
