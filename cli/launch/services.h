// Starts services as children, and ends them. None outlives the command, even if that is killed.
#pragma once

#include <list>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>

#include "cli/launch/state.h"
#include "common/base/process.h"
#include "common/flags/flags.h"

namespace daybook::cli {

// Where the private services are: started here on a state folder, or running already.
struct ChainFlags {
  // Adds --state, --gate, --ingest and the --tls-* flags.
  void AddTo(Flags& flags);

  std::string state;
  // The socket of a running gate, as in Kubernetes.
  std::string gate;
  // A remote ingest's HOST:PORT, and the files for mutual TLS.
  std::string ingest;
  std::string tls_cert;
  std::string tls_key;
  std::string tls_ca;

  // Further flags for the ingest that is started here.
  std::vector<std::string> ingest_arguments;
  // Leave the state folder as it is: a missing one is stood in for by a temporary one.
  bool read_only = false;
};

struct PublishFlags {
  // Adds --repo, --outbox and --gate-key.
  void AddTo(Flags& flags);
  Path OutboxIn(const StateLayout& state) const {
    return outbox.empty() ? state.outbox() : Path(outbox);
  }
  Path GateKeyIn(const StateLayout& state) const {
    return gate_key.empty() ? state.gate_key() : Path(gate_key);
  }

  std::string repository;
  // By default, those of the state folder.
  std::string outbox;
  std::string gate_key;
};

class Services {
 public:
  explicit Services(std::string config_folder) : config_(std::move(config_folder)) {}
  // Sends SIGTERM to each child and waits for it.
  ~Services() { Stop(); }

  // Locks and prepares the state, starts ingest, aggregate and the gate, and waits until they are
  // healthy. With `flags.gate`, it only dials.
  absl::StatusOr<std::shared_ptr<grpc::Channel>> StartGate(const ChainFlags& flags);
  // The flags name a repository. `state` may be empty if they also name the outbox and the key.
  absl::StatusOr<std::shared_ptr<grpc::Channel>> StartPublish(const PublishFlags& flags,
                                                              const std::string& state);

  // Ends the children that run now. The state stays locked.
  void Stop();
  // `status`, or a better one if it comes from the death of a child.
  absl::Status Explain(const absl::Status& status);

 private:
  struct Running {
    std::string program;
    std::string socket;
    Child child;
  };

  absl::Status Lock(const StateLayout& state);
  absl::StatusOr<Path> Scratch();
  absl::StatusOr<std::string> Start(const std::string& program, std::vector<std::string> arguments);
  absl::StatusOr<std::shared_ptr<grpc::Channel>> AwaitAll();

  std::string config_;
  Descriptor lock_;
  std::optional<TemporaryFolder> scratch_;
  std::list<Running> running_;
};

// A call's context with a deadline. SIGINT and SIGTERM cancel the call while it lives, so that
// the command can end its children and tidy up.
class Call {
 public:
  explicit Call(int64_t timeout_seconds);
  ~Call();
  grpc::ClientContext& context() { return context_; }

 private:
  grpc::ClientContext context_;
  Descriptor wake_;
  int outer_descriptor_;
  void (*on_interrupt_)(int);
  void (*on_terminate_)(int);
  std::jthread watcher_;
};

}  // namespace daybook::cli
