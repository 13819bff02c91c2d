#include <sys/eventfd.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "cli/launch/services.h"

namespace daybook::cli {
namespace {

// A handler may do little, so it only wakes the watcher's thread.
std::atomic<int> wake_descriptor = -1;

void Wake(int /*signal*/) { eventfd_write(wake_descriptor, 1); }

}  // namespace

struct Call::Watcher {
  Descriptor wake{eventfd(0, EFD_CLOEXEC)};
  int outer_descriptor = wake_descriptor.exchange(wake.get());
  sighandler_t on_interrupt = signal(SIGINT, Wake);
  sighandler_t on_terminate = signal(SIGTERM, Wake);
  std::thread thread;
};

Call::Call(int64_t timeout_seconds) : watcher_(std::make_unique<Watcher>()) {
  context_.set_deadline(std::chrono::system_clock::now() + std::chrono::seconds(timeout_seconds));
  watcher_->thread = std::thread([this] {
    eventfd_t count = 0;
    TEMP_FAILURE_RETRY(eventfd_read(watcher_->wake.get(), &count));
    context_.TryCancel();
  });
}

Call::~Call() {
  signal(SIGINT, watcher_->on_interrupt);
  signal(SIGTERM, watcher_->on_terminate);
  wake_descriptor = watcher_->outer_descriptor;
  eventfd_write(watcher_->wake.get(), 1);
  watcher_->thread.join();
}

}  // namespace daybook::cli
