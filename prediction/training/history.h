// A job log in the form that is replayed.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "joblog/job/job.h"
#include "joblog/rows/jobs.h"
#include "prediction/model/situation.h"

namespace daybook::prediction {

struct HistoryJob {
  bool started() const { return start != kNoTime; }
  bool finished() const { return start != kNoTime && end != kNoTime; }
  // The request, with the sizes that the job held while it ran.
  Request held() const {
    return {given_cpus,        given_nodes, given_gpus, request.limit_seconds,
            request.partition, request.qos};
  }

  Request request;
  Instant submit = 0;
  // kNoTime for what has not happened. A job that was cancelled while waiting has only an end.
  Instant start = kNoTime;
  Instant end = kNoTime;
  uint64_t id = 0;
  // Zero where the log has no users.
  uint32_t user = 0;
  // Its place among the rows that were added.
  uint32_t row = 0;
  // More than was asked for where a cluster hands out whole cores or nodes.
  int32_t given_cpus = request.cpus;
  int32_t given_nodes = request.nodes;
  int32_t given_gpus = request.gpus;
  // A requeue of a job that had run before. It waits and runs like any other, but is no new job.
  bool ran_before = false;
};

struct JobHistory {
  // By submission, then by id.
  std::vector<HistoryJob> jobs;
  // Indexed by Request's fields.
  std::vector<std::string> partitions{""};
  std::vector<std::string> qos{""};
  // Rows without a submission or the end that their state implies, with times out of order, or
  // repeated.
  int64_t rows_left_out = 0;
};

// What `job` asked for. Where a log lacks that, what the job was given stands in.
Request RequestOf(const Job& job, const JobNames& names);

class JobHistoryBuilder : public JobSink {
 public:
  absl::Status Add(const Job& job, const JobNames& names) override;
  // It follows joblog/rows/rules.h.
  JobHistory Finish() &&;

 private:
  JobHistory history_;
  uint32_t rows_ = 0;
  // One for each of the history's jobs.
  std::vector<RowOutline> outlines_;
};

}  // namespace daybook::prediction
