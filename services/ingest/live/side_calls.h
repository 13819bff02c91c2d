// Runs small calls to Slurm on threads of their own, while the caller waits for sacct. Each takes a
// fifth of a second, nearly all of it waiting, and a backfill has one for every day.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <functional>
#include <future>
#include <vector>

#include "common/base/reporter.h"
#include "common/config/config.h"
#include "joblog/commands/slurm_client.h"

namespace daybook::ingest {

class SideCalls : private RecordingReporter {
 public:
  // After one that gives false, no other is begun.
  using Call = std::function<bool(const SlurmClient&)>;
  using Seconds = std::chrono::duration<double>;

  static constexpr size_t kMostAtOnce = 7;

  // Begins the calls in their order, `at_once` at a time.
  SideCalls(const Config& config, std::vector<Call> calls, size_t at_once);
  SideCalls(const SideCalls&) = delete;
  SideCalls& operator=(const SideCalls&) = delete;
  // Ends those that still run.
  ~SideCalls() override;

  // Waits for the calls, or until `reporter` is cancelled. Those that are left go kMostAtOnce at a
  // time, since sacct has been quick. It gives the fewest at a time that would have kept up with
  // the caller: one where sacct is slow, as it is when slurmdbd has work to do.
  size_t Finish(const Reporter& reporter);

 private:
  bool Cancelled() const override { return cancelled_; }
  void WorkAtOnce(size_t calls);
  // Gives the time that it took.
  Seconds Work();

  const SlurmClient client_;
  const std::vector<Call> calls_;
  const std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  std::atomic<size_t> next_ = 0;
  std::atomic<bool> cancelled_ = false;
  std::vector<std::future<Seconds>> workers_;
};

}  // namespace daybook::ingest
