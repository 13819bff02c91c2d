#include "services/publish/remote/watchdog.h"

#include <linux/tcp.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <chrono>
#include <functional>
#include <future>
#include <map>

namespace daybook::publish {
namespace {

// A new descriptor gets the lowest free number, and publish keeps few open.
constexpr int kDescriptorsWatched = 1024;
constexpr std::chrono::milliseconds kWatchInterval(250);

// From each TCP socket to the bytes that have crossed it.
std::map<int, uint64_t> TcpTraffic() {
  std::map<int, uint64_t> traffic;
  for (int descriptor = 0; descriptor < kDescriptorsWatched; ++descriptor) {
    tcp_info info{};
    socklen_t size = sizeof info;
    if (getsockopt(descriptor, IPPROTO_TCP, TCP_INFO, &info, &size) == 0) {
      traffic[descriptor] = info.tcpi_bytes_acked + info.tcpi_bytes_received;
    }
  }
  return traffic;
}

}  // namespace

Watchdog::Watchdog(int64_t patience_seconds, const Reporter& reporter) {
  for (const auto& socket : TcpTraffic()) inherited_.insert(socket.first);
  thread_ = std::jthread(&Watchdog::Watch, this, patience_seconds, std::cref(reporter),
                         done_.get_future());
}

void Watchdog::Watch(int64_t patience_seconds, const Reporter& reporter,
                     const std::future<void>& done) {
  std::map<int, uint64_t> last_traffic;
  auto last_change = std::chrono::steady_clock::now();
  while (done.wait_for(kWatchInterval) == std::future_status::timeout) {
    std::map<int, uint64_t> traffic = TcpTraffic();
    for (const int descriptor : inherited_) traffic.erase(descriptor);
    const auto now = std::chrono::steady_clock::now();
    if (excused_.exchange(false) || traffic != last_traffic) last_change = now;
    last_traffic = traffic;
    if (now - last_change > std::chrono::seconds(patience_seconds) || reporter.Cancelled()) {
      fired_ = true;
    }
    if (!fired_) continue;
    for (const auto& socket : traffic) shutdown(socket.first, SHUT_RDWR);
  }
}

}  // namespace daybook::publish
