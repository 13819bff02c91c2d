// A timeout for libgit2, which before version 1.7 has none and waits for a silent server for ever.
#pragma once

#include <atomic>
#include <cstdint>
#include <future>
#include <set>
#include <thread>

#include "common/base/reporter.h"

namespace daybook::publish {

// While it lives, it watches the TCP connections that the process has opened since it was made.
// They are libgit2's, since publish itself speaks on Unix sockets alone. When no byte has crossed
// them for `patience_seconds`, or `reporter` is cancelled, it shuts them down, and the call that
// waits on one fails.
class Watchdog {
 public:
  Watchdog(int64_t patience_seconds, const Reporter& reporter);
  ~Watchdog() { done_.set_value(); }

  // Starts the patience anew, for when it is we who keep the server waiting.
  void Excuse() { excused_ = true; }
  bool fired() const { return fired_; }

 private:
  void Watch(int64_t patience_seconds, const Reporter& reporter, const std::future<void>& done);

  std::set<int> inherited_;
  std::promise<void> done_;
  std::atomic<bool> excused_ = false;
  std::atomic<bool> fired_ = false;
  std::jthread thread_;
};

}  // namespace daybook::publish
