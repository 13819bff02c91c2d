#include <algorithm>
#include <optional>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "joblog/logs/swf.h"
#include "joblog/text/values.h"

namespace daybook {

bool SwfNote::Add(int64_t first_job, int64_t count, int64_t value) {
  if (!stretches_.empty()) {
    Stretch& last = stretches_.back();
    if (first_job < last.first_job + last.count) return false;
    if (first_job == last.first_job + last.count && value == last.value) {
      last.count += count;
      return true;
    }
  }
  stretches_.push_back({first_job, count, value});
  return true;
}

int64_t SwfNote::Of(int64_t job) const {
  const auto after = std::ranges::upper_bound(stretches_, job, {}, &Stretch::first_job);
  if (after == stretches_.begin()) return -1;
  const Stretch& stretch = *(after - 1);
  return job < stretch.first_job + stretch.count ? stretch.value : -1;
}

std::string SwfNote::Lines(Kind kind) const {
  // Simulators read a line into a buffer of their own choosing.
  constexpr size_t kWidth = 200;
  std::string text;
  const auto is_zero = [](const Stretch& stretch) { return stretch.value == 0; };
  if (std::ranges::all_of(stretches_, is_zero)) return text;
  size_t line_start = 0;
  int64_t next_job = -1;
  for (const Stretch& stretch : stretches_) {
    if (stretch.first_job != next_job || text.size() - line_start > kWidth) {
      if (!text.empty()) text += '\n';
      line_start = text.size();
      absl::StrAppend(&text, "; Note: daybook ", kNames[kind], " ", stretch.first_job);
    }
    absl::StrAppend(&text, " ", stretch.value);
    if (stretch.count > 1) absl::StrAppend(&text, "*", stretch.count);
    next_job = stretch.first_job + stretch.count;
  }
  if (!text.empty()) text += '\n';
  return text;
}

bool ReadSwfNote(absl::string_view text, SwfNotes& notes) {
  constexpr int64_t kMostJobs = int64_t{1} << 40;
  const std::vector<absl::string_view> words =
      absl::StrSplit(text, absl::ByAnyChar(" \t"), absl::SkipEmpty());
  if (words.size() < 3 || words[0] != "daybook") return true;
  const auto* name = std::find(SwfNote::kNames.begin(), SwfNote::kNames.end(), words[1]);
  if (name == SwfNote::kNames.end()) return true;
  std::optional<int64_t> job = ParseDigits(words[2]);
  for (size_t i = 3; job && i < words.size(); ++i) {
    const std::pair<absl::string_view, absl::string_view> parts = absl::StrSplit(words[i], '*');
    const std::optional<int64_t> value = ParseDigits(parts.first);
    const std::optional<int64_t> count = parts.second.empty() ? 1 : ParseDigits(parts.second);
    if (!value || !count || *job + *count > kMostJobs) return false;
    if (!notes[name - SwfNote::kNames.begin()].Add(*job, *count, *value)) return false;
    *job += *count;
  }
  return job.has_value();
}

}  // namespace daybook
