// The terminal, and what most verbs read from their flags.
#pragma once

#include <string>
#include <vector>

#include "common/base/reporter.h"
#include "common/config/config.h"

namespace daybook::cli {

// Reports to standard error, with a progress bar where that is a terminal.
class Console : public Reporter {
 public:
  Console();
  ~Console() override { ClearBar(); }

  void Warn(absl::string_view message) override;
  void Note(absl::string_view message) override;
  void Progress(absl::string_view stage, int64_t done, int64_t total) override;

  // Call it before printing a result.
  void ClearBar();
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  bool terminal_;
  bool bar_shown_ = false;
  std::vector<std::string> warnings_;
};

// Writes a result to standard output.
absl::Status Print(absl::string_view text);

// Loads the configuration, and passes on its warnings.
absl::StatusOr<Config> LoadAndWarn(const std::string& folder, Reporter& reporter);

// The value of --now; the clock's where it is empty.
absl::StatusOr<Instant> ParseNow(const std::string& text, const Calendar& calendar);

// The value of a flag that takes a day; none where it is empty.
absl::StatusOr<std::optional<Date>> ParseDayFlag(absl::string_view flag, const std::string& text);

}  // namespace daybook::cli
