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

Call::Call(int64_t timeout_seconds)
    : wake_(eventfd(0, EFD_CLOEXEC)),
      outer_descriptor_(wake_descriptor.exchange(wake_.get())),
      on_interrupt_(signal(SIGINT, Wake)),
      on_terminate_(signal(SIGTERM, Wake)) {
  context_.set_deadline(std::chrono::system_clock::now() + std::chrono::seconds(timeout_seconds));
  watcher_ = std::jthread([this] {
    eventfd_t count = 0;
    TEMP_FAILURE_RETRY(eventfd_read(wake_.get(), &count));
    context_.TryCancel();
  });
}

Call::~Call() {
  signal(SIGINT, on_interrupt_);
  signal(SIGTERM, on_terminate_);
  wake_descriptor = outer_descriptor_;
  eventfd_write(wake_.get(), 1);
}

}  // namespace daybook::cli
