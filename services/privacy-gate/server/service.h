// The gate's gRPC face.
#pragma once

#include <string>
#include <utility>

#include "daybook/v1/gate.grpc.pb.h"
#include "services/privacy-gate/collect/gate.h"
#include "services/privacy-gate/confine/confine.h"

namespace daybook::gate {

class GateServer : public v1::GateService::Service {
 public:
  GateServer(Gate gate, std::string aggregate_socket, Confinement confinement)
      : gate_(std::move(gate)),
        aggregate_socket_(std::move(aggregate_socket)),
        confinement_(confinement) {}

  grpc::Status Collect(grpc::ServerContext* context, const v1::CollectRequest* request,
                       grpc::ServerWriter<v1::CollectResponse>* writer) override;
  grpc::Status CheckGate(grpc::ServerContext* context, const v1::CheckGateRequest* request,
                         v1::CheckGateResponse* response) override;
  grpc::Status Adopt(grpc::ServerContext* context, grpc::ServerReader<v1::AdoptRequest>* reader,
                     v1::AdoptResponse* response) override;

 private:
  const Gate gate_;
  const std::string aggregate_socket_;
  const Confinement confinement_;
};

}  // namespace daybook::gate
