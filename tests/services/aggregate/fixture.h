// A stand-in for ingest that answers as sacct does, and a caller that keeps days as the gate does.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "common/base/status.h"
#include "joblog/job/job.h"
#include "joblog/job/stored_day.h"
#include "services/aggregate/store/store.h"
#include "services/aggregate/update/update.h"

namespace daybook::aggregate {

inline constexpr int64_t kHour = kSecondsPerHour;
// 2025-10-20. In Chicago, day 13 from it has 25 hours.
inline constexpr int32_t kDayZero = 20381;

// In UTC.
inline Instant At(int day, int64_t hour) {
  return (kDayZero + day) * kSecondsPerDay + hour * kHour;
}

// A time of zero is none.
struct LogRow {
  uint64_t id = 1;
  Instant submit = 0;
  Instant start = 0;
  Instant end = 0;
  JobState state = JobState::kCompleted;
  uint64_t person = 1;
  int32_t gpus = 1;
  int32_t typed_gpus = 0;
  int32_t cpus = 2;
  int32_t suspended_seconds = 0;
  Instant eligible = 0;
  std::string account = "kelp";
  std::string cluster;
  int32_t memory_mib = 1024;
  int32_t billing = 3;
  int64_t used_cpu_seconds = kUnknown;
  // What ingest makes of parts of cards; zero for whole ones.
  double cards = 0;
  int32_t limit_hours = 2000;
};

inline LogRow Ran(uint64_t id, Instant start, int64_t hours,
                  JobState state = JobState::kCompleted) {
  return {.id = id, .submit = start, .start = start, .end = start + hours * kHour, .state = state};
}

inline LogRow Running(uint64_t id, Instant start) {
  return {.id = id, .submit = start, .start = start, .state = JobState::kRunning};
}

inline std::vector<LogRow> OneJobADay(int since, int until) {
  std::vector<LogRow> rows;
  for (int day = since; day < until; ++day) rows.push_back(Ran(day + 100, At(day, 1), 1));
  return rows;
}

inline std::vector<LogRow> operator+(std::vector<LogRow> rows, const std::vector<LogRow>& more) {
  rows.insert(rows.end(), more.begin(), more.end());
  return rows;
}

// What `sacct --starttime since --endtime until` prints at `now`.
inline std::vector<LogRow> Sacct(const std::vector<LogRow>& history, Interval asked, Instant now) {
  std::vector<LogRow> shown;
  for (LogRow row : history) {
    if (row.end > now) {
      row.end = 0;
      row.start = row.start <= now ? row.start : 0;
      row.state = row.start != 0 ? JobState::kRunning : JobState::kPending;
    }
    if (row.submit < std::min(asked.end, now) && (row.end == 0 || row.end >= asked.begin)) {
      shown.push_back(row);
    }
  }
  return shown;
}

class FakeIngest : public Source {
 public:
  absl::StatusOr<v1::DescribeResponse> Describe() override {
    v1::DescribeResponse response;
    response.set_mode(mode);
    response.set_timezone(calendar.name());
    response.set_secret_fingerprint(secret);
    if (mode == v1::MODE_LIVE) response.set_cluster(cluster);
    return response;
  }

  absl::Status ReadJobs(
      const v1::ReadJobsRequest& request,
      absl::FunctionRef<absl::Status(const v1::ReadJobsResponse&)> take) override {
    asked.push_back(request.window().since() - kDayZero);
    if (mode == v1::MODE_LIVE && asked.back() == fail_at) return Failure("slurmdbd is down");
    const Interval time{calendar.Start(DateOfNumber(request.window().since())),
                        calendar.Start(DateOfNumber(request.window().until()))};
    v1::ReadJobsResponse part;
    for (const LogRow& row : mode == v1::MODE_LIVE ? Sacct(rows, time, request.now()) : rows) {
      Add(row, mode == v1::MODE_DUMP && made_at != 0 ? made_at : request.now(),
          *part.mutable_jobs());
    }
    RETURN_IF_ERROR(take(part));
    for (const auto& [day, seconds] : sreport_allocated) {
      part.mutable_sreport()->set_date(kDayZero + day);
      part.mutable_sreport()->set_resource(sreport_resource);
      part.mutable_sreport()->set_allocated(seconds);
      part.mutable_sreport()->set_reported(sreport_reported);
      RETURN_IF_ERROR(take(part));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<v1::Readings> ReadSources(const v1::ReadSourcesRequest&) override {
    return readings;
  }
  absl::StatusOr<v1::CheckSourcesResponse> CheckSources(int64_t) override {
    return v1::CheckSourcesResponse();
  }

  v1::Mode mode = v1::MODE_DUMP;
  Calendar calendar;
  uint64_t secret = 1000;
  std::string cluster;
  std::vector<LogRow> rows;
  // When a dump was made, if not just now.
  Instant made_at = 0;
  int64_t sreport_reported = 1'000'000 * kHour;
  std::map<int, int64_t> sreport_allocated;
  v1::Resource sreport_resource = v1::RESOURCE_GPU;
  bool gpus_unknown = false;
  v1::Readings readings;
  // The first day of each live query, and that of one which fails.
  std::vector<int> asked;
  std::optional<int> fail_at;

 private:
  void Add(const LogRow& row, Instant now, v1::JobBatch& batch) const {
    const uint32_t entry = batch.id_size();
    batch.add_id(row.id);
    batch.add_new_people(row.person + secret);
    batch.add_new_accounts(row.account);
    batch.add_new_partitions(row.id % 2 == 0 ? "even" : "odd");
    batch.add_new_clusters(row.cluster);
    v1::GpuMix& mix = *batch.add_new_gpu_mixes();
    mix.set_total(row.gpus);
    mix.add_typed()->set_model("a100");
    mix.mutable_typed(0)->set_count(row.typed_gpus);
    if (row.cards > 0) mix.add_cards()->set_cards(row.cards);
    batch.set_gpus_unknown(gpus_unknown);
    batch.add_memory_mib(row.memory_mib);
    batch.add_billing(row.billing);
    batch.add_used_cpu_seconds(row.used_cpu_seconds);
    for (auto* column : {batch.mutable_person(), batch.mutable_account(), batch.mutable_partition(),
                         batch.mutable_cluster(), batch.mutable_gpu_mix()}) {
      column->Add(entry);
    }
    batch.mutable_state()->push_back(static_cast<char>(row.state));
    batch.add_submit(row.submit);
    batch.add_eligible(row.eligible);
    batch.add_start(row.start);
    batch.add_end(row.end);
    const int64_t elapsed = row.end != 0 ? row.end - row.suspended_seconds : now;
    batch.add_elapsed_seconds(row.start != 0 ? elapsed - row.start : 0);
    batch.add_cpus(row.cpus);
    batch.add_nodes(1 + row.gpus / 4);
    batch.add_time_limit_seconds(row.limit_hours * kHour);
  }
};

// How many histories each seeded test plays.
inline int SeedCount() {
  const char* text = std::getenv("DAYBOOK_SEEDS");
  return text != nullptr ? std::stoi(text) : 4;
}

// Days count from kDayZero.
struct Call {
  std::optional<int> since;
  std::optional<int> until;
  int today = 100;
  bool dry_run = false;
  bool accept_new_secret = false;
  bool replace = false;
  bool retract = false;
  std::string cluster;
};

class Books {
 public:
  explicit Books(v1::Mode mode = v1::MODE_DUMP, absl::string_view zone = "UTC") {
    ingest.mode = mode;
    ingest.calendar = config.calendar = *Calendar::ForZone(zone);
  }

  absl::Status Try(const Call& call = {}) {
    v1::CollectOptions& options = *request.mutable_options();
    options.Clear();
    options.set_now(config.calendar.Start(DateOfNumber(kDayZero + call.today)) + 2 * kHour);
    if (call.since) options.set_since(kDayZero + *call.since);
    if (call.until) options.set_until(kDayZero + *call.until);
    options.set_dry_run(call.dry_run);
    options.set_accept_new_secret(call.accept_new_secret);
    options.set_replace(call.replace);
    options.set_retract(call.retract);
    options.set_cluster(call.cluster);
    sent.clear();
    heard = {};
    ASSIGN_OR_RETURN(
        snapshot, Update(config, state(), request, ingest, heard, [&](const std::string& record) {
          v1::Day day;
          EXPECT_TRUE(ParseDay(record, day));
          sent.push_back(day.date() - kDayZero);
          if (!call.dry_run) days[sent.back()] = day;
          return absl::OkStatus();
        }));
    if (call.dry_run) return absl::OkStatus();
    for (const int32_t date : snapshot.retracted()) days.erase(date - kDayZero);
    request.set_state_id(snapshot.state_id());
    request.set_revision(snapshot.revision());
    return absl::OkStatus();
  }

  void Run(const Call& call = {}) { ASSERT_EQ(Try(call), absl::OkStatus()); }
  void Run(std::vector<LogRow> rows, const Call& call) {
    ingest.rows = std::move(rows);
    Run(call);
  }
  std::string Error(const Call& call = {}) { return std::string(Try(call).message()); }

  std::vector<int> Published() const {
    std::vector<int> numbers;
    numbers.reserve(days.size());
    for (const auto& day : days) numbers.push_back(day.first);
    return numbers;
  }
  Path state() const { return folder_.path() / "aggregate"; }
  double GpuHours(int day) const { return static_cast<double>(days.at(day).gpu_seconds()) / kHour; }
  int64_t Jobs(int day, JobState state) const {
    return days.at(day).jobs_by_state(static_cast<int>(state));
  }

  std::vector<uint64_t> KeptIds() const {
    struct Sink : JobSink {
      absl::Status Add(const Job& job, const JobNames&) override {
        ids.push_back(job.id);
        return absl::OkStatus();
      }
      std::vector<uint64_t> ids;
    } sink;
    EXPECT_TRUE(Store::Open(state(), Store::Access::kTrial)->VisitJobs(sink).ok());
    return sink.ids;
  }

  Config config;
  FakeIngest ingest;
  v1::UpdateRequest request;
  std::map<int, v1::Day> days;
  // Of the last run.
  std::vector<int> sent;
  v1::Snapshot snapshot;
  RecordingReporter heard;

 private:
  TemporaryFolder folder_ = *TemporaryFolder::Make();
};

}  // namespace daybook::aggregate
