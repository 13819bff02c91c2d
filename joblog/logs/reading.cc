#include "joblog/logs/reading.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include <absl/hash/hash.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include "common/base/status.h"
#include "common/base/text.h"
#include "joblog/text/values.h"

namespace daybook {
namespace {

constexpr int64_t kRecordsBetweenReports = 1 << 16;

}  // namespace

absl::Status LogTally::Add(const Job& job, const JobNames& names) {
  ++summary_.rows;
  summary_.has_users |= job.user != 0;
  summary_.has_nodes |= job.nodes > 0 || job.requested_nodes > 0;
  summary_.has_cpus |= job.cpus > 0 || job.requested_cpus > 0;
  summary_.has_queues |= job.partition != 0;
  const bool as_it_is = job.time_limit_seconds > 0 || options_.queue_limits.empty();
  return as_it_is ? sink_.Add(job, names) : AddLimited(job, names);
}

absl::Status LogTally::AddLimited(const Job& job, const JobNames& names) {
  Job limited = job;
  limited.time_limit_seconds = QueueLimit(job.partition, names);
  return sink_.Add(limited, names);
}

int32_t LogTally::QueueLimit(uint32_t queue, const JobNames& names) {
  const auto& limits = options_.queue_limits;
  if (queue_limits_.size() <= queue) queue_limits_.resize(queue + 1);
  if (queue_limits_[queue]) return *queue_limits_[queue];
  const std::string& name = names.partitions[queue];
  auto found = limits.find(name);
  if (found == limits.end()) {
    found = std::ranges::find_if(
        limits, [&name](const auto& limit) { return absl::EqualsIgnoreCase(limit.first, name); });
  }
  if (found == limits.end()) found = limits.find("*");
  if (found != limits.end()) used_limits_.insert(found->first);
  return queue_limits_[queue].emplace(found == limits.end() ? kUnknown : found->second);
}

std::vector<std::string> LogTally::UnusedQueueLimits() const {
  std::vector<std::string> unused;
  for (const auto& [queue, seconds] : options_.queue_limits) {
    if (queue != "*" && !used_limits_.contains(queue)) unused.push_back(queue);
  }
  return unused;
}

Reading::Reading(LineReader& lines, const LogOptions& options, JobSink& sink, Reporter& reporter)
    : lines_(lines),
      options_(options),
      reporter_(reporter),
      bad_rows_(lines.name(), options.skip_bad_rows, reporter),
      tally_(options, sink, summary_),
      outlet_(for_days() ? LogUse::kDaysFromFile : LogUse::kStudy, names_.names(), tally_,
              bad_rows_) {
  summary_.calendar = options.calendar.value_or(Calendar());
}

absl::Status Reading::ForEachLine(absl::FunctionRef<absl::Status(absl::string_view)> take) {
  absl::string_view line;
  while (lines_.Next(line)) {
    if (!absl::StripLeadingAsciiWhitespace(line).empty()) RETURN_IF_ERROR(take(line));
  }
  return lines_.status();
}

absl::Status Reading::BeginRecord(int64_t line) {
  line_ = line;
  if (++summary_.records % kRecordsBetweenReports != 0) return absl::OkStatus();
  if (lines_.size() > 0) reporter_.Progress("reading jobs", lines_.bytes_read(), lines_.size());
  return reporter_.Cancelled() ? absl::CancelledError("the run was stopped") : absl::OkStatus();
}

absl::Status Reading::Emit(Job& job) {
  if (const char* fault = names_.fault()) return bad_rows_.Stop(line_, fault);
  const bool startless = job.start == kNoTime && job.elapsed_seconds > 0;
  const bool endless =
      job.start != kNoTime && job.end == kNoTime && job.elapsed_seconds < 0 && IsFinal(job.state);
  if (for_days()) {
    if (!summary_.has_dates) return Lacks("dates");
    if (startless) return Reject("the job has a run time but no start, so its days are unknown");
    if (endless) return Reject("the job has finished, but has neither an end nor a run time");
  }
  startless_ += startless;
  endless_ += endless;
  return outlet_.Add(job, line_);
}

absl::Status Reading::EmitUnlessRepeated(Job& job, absl::string_view remedy) {
  if (!for_days()) return Emit(job);
  const std::tuple run(job.id_text, job.cluster, job.user, job.submit, job.start);
  const auto [earlier, is_new] = ends_.try_emplace(absl::HashOf(run), job.end);
  const int64_t end = std::exchange(earlier->second, job.end);
  const bool unfinished = job.start != kNoTime && (end == kNoTime || job.end == kNoTime);
  if (is_new || (end != job.end && !unfinished)) return Emit(job);
  return Reject(absl::StrCat(
      "an earlier row has the same id and times; remove the overlap of joined files", remedy));
}

absl::Status Reading::Lacks(absl::string_view what) const {
  if (!for_days()) return absl::OkStatus();
  return Failure(lines_.name(), ": this log has no ", what,
                 ", and daily figures need both users and dates; `daybook workload` can study it");
}

void Reading::Warn(int64_t count, absl::string_view noun, absl::string_view text) {
  if (count > 0) reporter_.Warn(absl::StrCat(lines_.name(), ": ", Counted(count, noun), " ", text));
}

void Reading::Unread(absl::string_view what) {
  if (std::ranges::count(summary_.unread, what) == 0) summary_.unread.emplace_back(what);
}

absl::Status Reading::Finish() {
  RETURN_IF_ERROR(lines_.status());
  RETURN_IF_ERROR(outlet_.Finish(lines_.name(), reporter_));
  RETURN_IF_ERROR(bad_rows_.Finish(summary_.records));
  summary_.records += outlet_.further_tasks();
  summary_.bad_rows = bad_rows_.skipped();
  Warn(startless_, "job", "with a run time but no start: no day can be given those hours");
  Warn(endless_, "job", "with a start, but no end or run time: no hours are counted");
  return summary_.rows > 0 && !summary_.has_users ? Lacks("users") : absl::OkStatus();
}

bool JobIds::Has(uint64_t id) const {
  if (IsHashedId(id)) return hashes_.contains(id);
  const auto block = numbers_.find(id / 64);
  return block != numbers_.end() && (block->second >> (id % 64) & 1) != 0;
}

uint64_t JobIds::Unique(uint64_t id) {
  if (IsHashedId(id)) {
    if (hashes_.insert(id).second) return id;
  } else {
    const uint64_t bit = uint64_t{1} << (id % 64);
    uint64_t& block = numbers_[id / 64];
    if ((std::exchange(block, block | bit) & bit) == 0) return id;
  }
  return JobId(absl::StrCat(id, "#", ++repeats_));
}

}  // namespace daybook
