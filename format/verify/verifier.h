// Rule 4 of docs/privacy.md: re-reads published bytes against the closed schema, the closed
// vocabulary, k and their own sums. A problem names a place and a rule, and never repeats a string
// that is outside the vocabulary, since CI logs are often public.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/status.h>

#include "common/base/calendar.h"
#include "format/verify/policy.h"

namespace daybook {

struct Problem {
  // "data/daily/2025-06.json: days[3].groups[0].users: ..."
  std::string Text() const;

  std::string file;
  // Empty for the file as a whole.
  std::string place;
  std::string message;
};

// For a path that is not one of the format's. Its name may be the leak, so it is not given.
Problem UnknownFile(absl::string_view path, absl::string_view what);

struct TreeVerdict {
  bool ok() const { return problem_count == 0; }
  // A failure that lists the first few problems.
  absl::Status ToStatus() const;

  // The first hundred of `problem_count`.
  std::vector<Problem> problems;
  int64_t problem_count = 0;
  int64_t files = 0;
  // In the daily files that were read.
  int64_t days = 0;
  // From health.json.
  std::optional<Instant> last_run;
  bool live = false;
};

// Checks a tree one file at a time, in any order, keeping only a few sums of each. For one thread.
class Verifier {
 public:
  explicit Verifier(const Policy& policy);
  ~Verifier();

  // `path` is from the top of the repository, such as "data/index.json". False if the file has a
  // problem of its own; Finish tells which.
  bool Check(const std::string& path, absl::string_view bytes);
  // A file that is in the tree and passed earlier. The rules that need its content are left out.
  void Skip(const std::string& path);
  // Records a problem that the caller found.
  void Report(Problem problem);
  // The problems up to now, without the rules across files.
  const TreeVerdict& so_far() const;

  // Adds the rules across files: none is missing (the manifest aside), the index lists the daily
  // files, days add up to months, and months to years and to the records.
  TreeVerdict Finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace daybook
