// The seam to HTTP.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/statusor.h>

#include "common/config/sources.h"

namespace daybook::ingest {

struct HttpRequest {
  // Follows the server's URL.
  std::string path;
  std::vector<std::pair<std::string, std::string>> parameters;
  int64_t timeout_seconds = 60;
};

struct HttpResponse {
  int64_t code = 0;
  std::string body;
};

// For one thread at a time.
class Http {
 public:
  virtual ~Http() = default;
  // Any HTTP status is a response. An error that a second try may not meet is kUnavailable.
  virtual absl::StatusOr<HttpResponse> Fetch(const HttpRequest& request) = 0;
};

// By libcurl, with the certificates and credentials of `config`. It follows no redirect, which
// could take them elsewhere. `cancelled` is asked about once a second.
absl::StatusOr<std::unique_ptr<Http>> ConnectHttp(const PrometheusConfig& config,
                                                  std::function<bool()> cancelled);

}  // namespace daybook::ingest
