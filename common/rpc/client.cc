#include "common/rpc/client.h"

#include <malloc.h>

#include <cstdlib>
#include <mutex>

#include <absl/synchronization/mutex.h>
#include <grpc/grpc.h>
#include <grpc/support/log.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/impl/codegen/client_unary_call.h>
#include <grpcpp/impl/rpc_method.h>
#include <grpcpp/support/byte_buffer.h>
#include <grpcpp/support/channel_arguments.h>
#include <grpcpp/version_info.h>
#if __has_include(<absl/log/globals.h>)
#include <absl/log/globals.h>
#endif

#include "common/base/status.h"

namespace daybook {
namespace {

// Marks an error as a service's own, where gRPC's have the same codes.
constexpr char kOwnError[] = "daybook";

void SilenceGrpc() {
#if GRPC_CPP_VERSION_MAJOR > 1 || GRPC_CPP_VERSION_MINOR >= 65
  absl::SetMinLogLevel(absl::LogSeverityAtLeast::kInfinity);
#else
  gpr_set_log_function([](gpr_log_func_args*) {});
#endif
}

}  // namespace

void PrepareGrpc() {
  static std::once_flag once;
  std::call_once(once, [] {
    // One thread does the work, and an arena for each of gRPC's others would only hold memory.
    mallopt(M_ARENA_MAX, 1);
    // Debian builds Abseil with deadlock detection on, which records a stack for each lock.
    absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
    if (std::getenv("GRPC_VERBOSITY") == nullptr) SilenceGrpc();
    // With the default, epoll, an idle thread receives each message and wakes the one that waits.
    setenv("GRPC_POLL_STRATEGY", "poll", /*replace=*/0);
    // Never undone: gRPC's own shutdown joins threads that can sleep for seconds.
    grpc_init();
  });
}

std::shared_ptr<grpc::Channel> DialSocket(const std::string& path) {
  // Credentials would start gRPC as it comes.
  PrepareGrpc();
  return Dial("unix:" + path, grpc::InsecureChannelCredentials());
}

std::shared_ptr<grpc::Channel> Dial(const std::string& target,
                                    const std::shared_ptr<grpc::ChannelCredentials>& credentials) {
  PrepareGrpc();
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(kLargestMessage);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
  // A fixed window bounds what a quick sender can pile up in a slower reader's memory.
  arguments.SetInt(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  arguments.SetInt(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, 1 << 20);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_FRAME_SIZE, 1 << 20);
  arguments.SetInt(GRPC_ARG_MAX_METADATA_SIZE, 1 << 20);
  return grpc::CreateCustomChannel(target, credentials, arguments);
}

absl::Status CheckHealth(const std::shared_ptr<grpc::Channel>& channel, absl::string_view peer,
                         std::chrono::milliseconds patience) {
  grpc::ClientContext context;
  context.set_wait_for_ready(true);
  context.set_deadline(std::chrono::system_clock::now() + patience);
  const grpc::Slice nothing;
  const grpc::ByteBuffer request(&nothing, 1);
  grpc::ByteBuffer response;
  const grpc::internal::RpcMethod method(kHealthMethod, grpc::internal::RpcMethod::NORMAL_RPC);
  const grpc::Status status =
      grpc::internal::BlockingUnaryCall(channel.get(), method, &context, request, &response);
  if (status.error_code() == grpc::StatusCode::RESOURCE_EXHAUSTED) {
    return absl::ResourceExhaustedError(
        absl::StrCat(peer, " cannot start a thread, for a limit on memory or on processes"));
  }
  grpc::Slice answer;
  if (!status.ok() || !response.DumpToSingleSlice(&answer).ok() ||
      absl::string_view(reinterpret_cast<const char*>(answer.begin()), answer.size()) != kServing) {
    return absl::UnavailableError(
        absl::StrCat(peer, " does not answer; check that it is running, and its address"));
  }
  return absl::OkStatus();
}

grpc::Status ToRpc(const absl::Status& status) {
  if (status.ok()) return grpc::Status::OK;
  return {static_cast<grpc::StatusCode>(status.code()), std::string(status.message()), kOwnError};
}

absl::Status FromRpc(const grpc::Status& status, absl::string_view peer) {
  if (status.ok()) return absl::OkStatus();
  const auto code = static_cast<absl::StatusCode>(status.error_code());
  if (status.error_details() == kOwnError) return {code, status.error_message()};
  switch (code) {
    case absl::StatusCode::kDeadlineExceeded:
      return {code, absl::StrCat(peer, " did not finish in time; run again to go on from there")};
    case absl::StatusCode::kCancelled:
      return {code, absl::StrCat("stopped before ", peer, " had finished; run again to go on")};
    case absl::StatusCode::kUnimplemented:
      return Failure(peer, " is of another version; install one version everywhere");
    default:
      return absl::UnavailableError(absl::StrCat("lost the link to ", peer, " (",
                                                 status.error_message(), "); run again to go on"));
  }
}

}  // namespace daybook
