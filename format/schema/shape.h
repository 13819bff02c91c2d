// The language of the table of published fields. Writing, reading back, verifying, JSON Schema and
// CSV all follow that table; files.h leads to it.
#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/strings/string_view.h>

#include "format/schema/binding.h"
#include "joblog/job/resource.h"

namespace daybook {

// The strings that a value, or a key of a map, may be. There is no kind for free text.
enum class Words {
  // Constants and forms of the program.
  kChoice,
  kDate,
  kMonth,
  kYear,
  kReportingYear,
  kTimestamp,
  kDigest,
  kLedgerId,
  kSignature,
  kFilePath,
  kDisplayFigure,
  // Values from the operator's configuration.
  kClusterName,
  kTimezone,
  kGroupText,
  kDepartment,
  kDivision,
  kPartition,
  kQos,
  kGpuModel,
  kFilesystem,
  kConfiguredText,
};

struct WordsTerms {
  // For an error, such as "a date". A choice lists its own.
  const char* expected = "the configured string";
  // For JSON Schema; null where only the policy can tell.
  const char* pattern = nullptr;
};

WordsTerms TermsOf(Words words);

// What a month's or a year's figure is to those of its parts.
enum class Summing {
  kNone,
  kAdds,
  // Likewise, but under `differencing` days do not have it.
  kAddsByMonth,
};

struct ShapeField;

struct JsonShape {
  enum class Kind { kObject, kArray, kMap, kBool, kInteger, kNumber, kText };

  // Each gives a copy in which one of the members below is set.
  JsonShape OrNull() const;
  JsonShape Needed() const;
  JsonShape Since(int version) const;
  JsonShape Until(int version) const;
  JsonShape Per(double stored) const;
  JsonShape Adds(Summing how = Summing::kAdds) const;
  JsonShape Of(Resource which) const;
  JsonShape From(Binding where) const;
  JsonShape When(Condition known) const;

  bool InVersion(int version) const { return since <= version && version <= until; }
  // An object's field; null if it has none of that key.
  const JsonShape* Find(absl::string_view key) const;

  Kind kind = Kind::kBool;
  bool nullable = false;

  // Of a number.
  double least = 0;
  double most = std::numeric_limits<double>::infinity();

  // Of a text, or of a map's keys.
  Words words = Words::kChoice;
  std::vector<std::string> choices;

  // Of an object: at most 64.
  std::vector<ShapeField> fields;
  // The key that names the day, month or year that an object is about, if any. The figures of an
  // adopted one are not held to their ranges.
  std::string period_key;

  // Of an array or a map.
  std::shared_ptr<const JsonShape> item;

  // Of a number: its decimals, and how many stored units, such as seconds, make one published.
  int decimals = 0;
  double unit = 1;
  Summing summing = Summing::kNone;
  // The first and the last format version that have it.
  int since = 1;
  int until = std::numeric_limits<int>::max();
  // Whether a history cannot be adopted without it.
  bool needed = false;

  // Where the value is kept, and when it is known. With a resource, both are of its
  // ResourceFigures.
  Binding binding;
  Condition condition = nullptr;
  std::optional<Resource> resource;
};

struct ShapeField {
  enum class Presence {
    kAlways,
    kOptional,
    // Required where the object's `available` is true.
    kWhenAvailable,
  };

  std::string key;
  JsonShape shape;
  std::string meaning;
  Presence presence = Presence::kAlways;
};

namespace shapes {

JsonShape Bool();
// Neither is negative.
JsonShape Count();
JsonShape Amount(int decimals = 2);
// From 0 to 1, and a ratio that may be more.
JsonShape Share();
JsonShape Quotient();
// Stored in the resource's seconds.
JsonShape HoursOf(Resource resource = Resource::kGpu);
JsonShape Signed(JsonShape number);
JsonShape CountBetween(int64_t least, int64_t most);

JsonShape Text(Words words);
JsonShape Choice(std::vector<std::string> choices);

JsonShape Object(std::vector<ShapeField> fields);
JsonShape ListOf(JsonShape item);
// `key` is a Text or a Choice.
JsonShape MapOf(JsonShape key, JsonShape item);

}  // namespace shapes

// Calls `visit` with the dotted path of each field of an object, going down into objects alone.
void VisitFields(const JsonShape& object, int version,
                 absl::FunctionRef<void(const std::string&, const JsonShape&)> visit,
                 const std::string& prefix = "");

}  // namespace daybook
