#include "common/rpc/server.h"

#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include <grpcpp/impl/rpc_service_method.h>
#include <grpcpp/impl/service_type.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <grpcpp/support/method_handler.h>

#include "common/base/status.h"
#include "common/rpc/client.h"

namespace daybook {
namespace {

sigset_t StopSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  return signals;
}

// gRPC's own brings two more threads, through which every message of every other call then passes.
class HealthService : public grpc::Service {
 public:
  HealthService() {
    using grpc::ByteBuffer;
    const auto check = [](HealthService*, grpc::ServerContext*, const ByteBuffer*,
                          ByteBuffer* response) {
      const grpc::Slice serving(kServing.data(), kServing.size());
      *response = ByteBuffer(&serving, 1);
      return grpc::Status::OK;
    };
    AddMethod(new grpc::internal::RpcServiceMethod(
        kHealthMethod, grpc::internal::RpcMethod::NORMAL_RPC,
        new grpc::internal::RpcMethodHandler<HealthService, ByteBuffer, ByteBuffer>(check, this)));
  }
};

}  // namespace

void ServerFlags::AddTo(Flags& flags) {
  flags.Add("--listen", listen, "The Unix socket to serve on").Value("SOCKET");
  flags.Add("--probe", probe, "Exit 0 if the service on that socket is healthy, and 1 if not");
}

void PrepareSignals() {
  const sigset_t signals = StopSignals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  signal(SIGPIPE, SIG_IGN);
  // So that a limit on file size is an error with a message, as a full disk is.
  signal(SIGXFSZ, SIG_IGN);
}

absl::Status Probe(const std::string& socket_path) {
  return CheckHealth(DialSocket(socket_path), socket_path, std::chrono::seconds(2));
}

absl::Status Serve(const std::vector<grpc::Service*>& services, const std::string& socket_path,
                   const Listener* tcp) {
  if (socket_path.empty() && tcp == nullptr) return UsageError("--listen is required");
  if (socket_path.size() >= sizeof(sockaddr_un::sun_path)) {
    return UsageError(socket_path,
                      ": a socket's path is limited to 107 bytes; choose a shorter one");
  }
  PrepareGrpc();
  HealthService health;
  grpc::ServerBuilder builder;
  builder.RegisterService(&health);
  for (grpc::Service* service : services) builder.RegisterService(service);
  builder.SetMaxReceiveMessageSize(kLargestMessage);
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  if (!socket_path.empty()) {
    builder.AddListeningPort("unix:" + socket_path, grpc::InsecureServerCredentials());
  }
  if (tcp != nullptr) builder.AddListeningPort(tcp->address, tcp->credentials);
  const std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (server == nullptr) {
    return Failure(tcp != nullptr ? tcp->address : socket_path,
                   ": cannot listen there; check that ",
                   tcp != nullptr ? "the port is free, and that the certificate matches its key"
                                  : "its folder exists and is writable");
  }
  if (!socket_path.empty() && chmod(socket_path.c_str(), 0660) != 0) {
    return SystemError(socket_path, "set its mode", errno);
  }

  const sigset_t signals = StopSignals();
  int received = 0;
  sigwait(&signals, &received);
  // A call that is stuck in the kernel must not keep the process alive. State is safe at any
  // moment, so SIGALRM's default, to die, will do.
  alarm(5);
  server->Shutdown(std::chrono::system_clock::now());
  if (!socket_path.empty()) unlink(socket_path.c_str());
  return absl::OkStatus();
}

}  // namespace daybook
