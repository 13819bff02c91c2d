// Calling a service.
#pragma once

#include <chrono>
#include <memory>
#include <string>

#include <absl/status/status.h>
#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>
#include <grpcpp/security/credentials.h>
#include <grpcpp/support/sync_stream.h>

namespace daybook {

// The most that either side of a link accepts in one message.
inline constexpr int kLargestMessage = 64 << 20;

// gRPC's standard health check, and its answer {status: SERVING} as it is on the wire.
inline constexpr char kHealthMethod[] = "/grpc.health.v1.Health/Check";
inline constexpr absl::string_view kServing = "\x08\x01";

// Starts gRPC, quietly unless GRPC_VERBOSITY is set. Dial and Serve call it.
void PrepareGrpc();

std::shared_ptr<grpc::Channel> DialSocket(const std::string& path);
std::shared_ptr<grpc::Channel> Dial(const std::string& target,
                                    const std::shared_ptr<grpc::ChannelCredentials>& credentials);

// Asks gRPC's health service, waiting up to `patience` for the peer to start listening. The
// error is Unavailable where waiting longer may help.
absl::Status CheckHealth(const std::shared_ptr<grpc::Channel>& channel, absl::string_view peer,
                         std::chrono::milliseconds patience);

grpc::Status ToRpc(const absl::Status& status);
// A peer's own error comes back as it was made; a broken link or a missed deadline names `peer`,
// such as "daybook-ingest".
absl::Status FromRpc(const grpc::Status& status, absl::string_view peer);

// Gives each message of a stream to `take`, which returns a status; its first error cancels the
// call. A service makes `context` with grpc::ClientContext::FromServerContext, so that deadlines
// and cancellation pass along the chain.
template <typename Message, typename Take>
absl::Status ReadStream(grpc::ClientContext& context,
                        std::unique_ptr<grpc::ClientReader<Message>> reader, absl::string_view peer,
                        Take take) {
  Message message;
  while (reader->Read(&message)) {
    if (absl::Status status = take(message); !status.ok()) {
      context.TryCancel();
      while (reader->Read(&message)) {
      }
      reader->Finish();
      return status;
    }
  }
  return FromRpc(reader->Finish(), peer);
}

}  // namespace daybook
