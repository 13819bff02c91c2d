// Ends a library's wait for a server that has gone silent.
#pragma once

#include <fcntl.h>
#include <sys/socket.h>

#include <chrono>
#include <cstdint>
#include <future>
#include <thread>

#include "common/base/files.h"

namespace daybook::ingest {

// Shuts `socket` down after `seconds`, unless it is destroyed first. The socket may be closed
// meanwhile.
class SocketDeadline {
 public:
  SocketDeadline(int socket, int64_t seconds)
      : socket_(fcntl(socket, F_DUPFD_CLOEXEC, 0)),
        watcher_([this, seconds, done = done_.get_future()] {
          if (done.wait_for(std::chrono::seconds(seconds)) == std::future_status::timeout) {
            shutdown(socket_.get(), SHUT_RDWR);
          }
        }) {}

  ~SocketDeadline() { done_.set_value(); }

 private:
  Descriptor socket_;
  std::promise<void> done_;
  std::jthread watcher_;
};

}  // namespace daybook::ingest
