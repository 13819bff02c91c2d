#include "services/ingest/live/side_calls.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace daybook::ingest {

SideCalls::SideCalls(const Config& config, std::vector<Call> calls, size_t at_once)
    : client_(config, *this), calls_(std::move(calls)) {
  WorkAtOnce(at_once);
}

SideCalls::~SideCalls() {
  cancelled_ = true;
  workers_.clear();
}

void SideCalls::WorkAtOnce(size_t calls) {
  while (workers_.size() < calls && next_ < calls_.size()) {
    workers_.push_back(std::async(std::launch::async, &SideCalls::Work, this));
  }
}

SideCalls::Seconds SideCalls::Work() {
  const auto began = std::chrono::steady_clock::now();
  for (size_t at = next_++; at < calls_.size() && !cancelled_; at = next_++) {
    if (!calls_[at](client_)) next_ = calls_.size();
  }
  return std::chrono::steady_clock::now() - began;
}

size_t SideCalls::Finish(const Reporter& reporter) {
  const Seconds caller = std::chrono::steady_clock::now() - began_;
  WorkAtOnce(kMostAtOnce);
  Seconds all{};
  for (std::future<Seconds>& worker : workers_) {
    while (worker.wait_for(std::chrono::milliseconds(200)) != std::future_status::ready) {
      if (reporter.Cancelled()) cancelled_ = true;
    }
    all += worker.get();
  }
  if (calls_.empty()) return 1;
  const auto count = static_cast<double>(calls_.size());
  const double turns = std::max(1.0, std::floor(caller / (all / count)));
  return std::min(kMostAtOnce, static_cast<size_t>(std::ceil(count / turns)));
}

}  // namespace daybook::ingest
