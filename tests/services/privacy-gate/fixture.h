// A gate in a temporary folder, fed by a stand-in for aggregate.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "daybook/v1/gate.pb.h"
#include "format/read/json.h"
#include "services/privacy-gate/collect/gate.h"

namespace daybook::gate {

// One job of one person.
struct TestJob {
  std::string account;
  std::string person;
  int64_t gpu_seconds = 0;
  int64_t cpu_seconds = 0;
  bool ran = true;
  std::string partition = "gpu";
  int32_t gpu_bin = 1;
  int32_t node_bin = 1;
  // Zero for a run that was carried over from the day before.
  int64_t jobs = 1;
};

class FakeAggregate : public Upstream {
 public:
  // Replaces the day, hashing its people with the present `secret`.
  v1::Day& Set(Date date, const std::vector<TestJob>& jobs);
  // Lines of `DAY ACCOUNT[@PARTITION] PERSON:HOURS...`, each a job of one GPU and one CPU.
  void Set(absl::string_view lines);
  void Retract(Date date);
  void LoseState();

  absl::StatusOr<v1::Snapshot> Update(const v1::UpdateRequest& request, TakeRecord take,
                                      Reporter& reporter) override;
  absl::Status SummarizeJobs(const v1::SummarizeJobsRequest&, const TakeSummaries& take,
                             Reporter&) override {
    absl::Status status;
    for (const auto& message : summaries) status.Update(take(message));
    return status;
  }
  absl::StatusOr<v1::RestartResponse> Restart(const v1::RestartRequest& request) override;

  uint64_t secret = 1;
  // Days are made as release 0.1.0 stored them.
  bool format1 = false;
  // All but the cursor.
  v1::Snapshot snapshot;
  std::vector<v1::SummarizeJobsResponse> summaries;
  // Given after the days have been sent.
  absl::Status fault;

 private:
  int state_ = 0;
  int64_t revision_ = 0;
  std::set<Date> retracted_;
  std::map<Date, std::pair<int64_t, v1::Day>> days_;
};

// From a group's name to a figure of its row.
using RowFigures = std::map<std::string, double>;

class Rig {
 public:
  Rig();

  // At 02:00 of that day.
  absl::StatusOr<v1::ReleaseReport> TryRun(Date today, bool dry_run = false);
  v1::ReleaseReport Run(Date today);
  v1::ReleaseReport Run(absl::string_view today = "2025-07-20");
  Gate MakeGate() const;

  // Of the newest release. An element is good until the next is asked for.
  std::map<std::string, std::string> Files() const;
  Element Read(const std::string& path);
  Element PeriodNamed(const std::string& name);
  RowFigures Rows(const std::string& period, const char* figure = "gpu_hours",
                  const char* table = "groups");

  const Path& root() const { return folder_.path(); }

  // From an account to its group.
  std::map<std::string, std::string> allowlist = {
      {"kelp", "Kelp"}, {"kelp-extra", "Kelp"}, {"fern", "Fern"}, {"course", "Course"}};
  // From a group to its department, where that is not its name with "ology".
  std::map<std::string, std::string> departments;
  // From an account without a display name to its department.
  std::map<std::string, std::string> unnamed_accounts;
  std::string protection = "differencing";
  int k = 3;
  int resettle_days = 7;
  double max_share = 0.9;
  int reporting_year_starts = 1;
  std::string cluster_yaml;

  FakeAggregate aggregate;
  RecordingReporter reporter;

 private:
  TemporaryFolder folder_;
  DocumentParser parser_;
};

inline Date On(absl::string_view text) { return ParseDate(text).value_or(Date()); }

// The value at a JSON pointer, as JSON on one line.
std::string JsonAt(Element top, const std::string& pointer);

}  // namespace daybook::gate
