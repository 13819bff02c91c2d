// Mutual TLS, for the one link that may leave a machine: from aggregate to ingest. Each side
// accepts any certificate of its --tls-ca; the caller also checks the server's name.
#pragma once

#include <chrono>
#include <memory>
#include <string>

#include <absl/status/statusor.h>

#include "common/flags/flags.h"

namespace grpc {
class Channel;
class ServerCredentials;
}  // namespace grpc

namespace daybook {

// PEM files.
struct TlsFlags {
  // Adds --tls-cert, --tls-key and --tls-ca.
  void AddTo(Flags& flags);
  bool any() const { return !cert.empty() || !key.empty() || !ca.empty(); }

  std::string cert;
  std::string key;
  std::string ca;
};

// These two give a usage error unless all three files are named and readable, the key is the
// certificate's, and the certificate is valid now.
absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> TlsServerCredentials(
    const TlsFlags& flags);
// `address` is HOST:PORT. It connects on first use.
absl::StatusOr<std::shared_ptr<grpc::Channel>> DialTls(const std::string& address,
                                                       const TlsFlags& flags);

// CheckHealth for such a channel, with an error that lists what a refused handshake can mean.
absl::Status CheckTlsLink(const std::shared_ptr<grpc::Channel>& channel, absl::string_view address,
                          std::chrono::milliseconds patience);

}  // namespace daybook
