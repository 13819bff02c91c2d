// AggregateService, wired to the logic of services/aggregate/update.
#pragma once

#include <utility>

#include "common/config/config.h"
#include "daybook/v1/aggregate.grpc.pb.h"
#include "services/aggregate/server/ingest_client.h"

namespace daybook::aggregate {

class AggregateService final : public v1::AggregateService::Service {
 public:
  AggregateService(const Config& config, Path state, IngestLink ingest)
      : config_(config), state_(std::move(state)), ingest_(std::move(ingest)) {}

  grpc::Status Update(grpc::ServerContext* context, const v1::UpdateRequest* request,
                      grpc::ServerWriter<v1::UpdateResponse>* writer) override;
  grpc::Status Restart(grpc::ServerContext* context, const v1::RestartRequest* request,
                       v1::RestartResponse* response) override;
  grpc::Status CheckState(grpc::ServerContext* context, const v1::CheckStateRequest* request,
                          v1::CheckStateResponse* response) override;

 private:
  const Config& config_;
  Path state_;
  IngestLink ingest_;
};

}  // namespace daybook::aggregate
