// Ingest's SummaryService. Only the server includes this, since it brings in gRPC.
#pragma once

#include <utility>

#include "common/rpc/client.h"
#include "common/rpc/events.h"
#include "daybook/v1/summary.grpc.pb.h"
#include "services/ingest/summaries/summaries.h"

namespace daybook::ingest {

class SummaryServer final : public v1::SummaryService::Service {
 public:
  SummaryServer(const Config& config, ReadJobLog read) : config_(config), read_(std::move(read)) {}

  grpc::Status SummarizeJobs(grpc::ServerContext* context, const v1::SummarizeJobsRequest* request,
                             grpc::ServerWriter<v1::SummarizeJobsResponse>* writer) override {
    StreamReporter<v1::SummarizeJobsResponse> stream(*context, *writer);
    const auto send = [&](const v1::SummarizeJobsResponse& message) {
      return stream.Send(message);
    };
    return ToRpc(ingest::SummarizeJobs(config_, *request, read_, send, stream));
  }

 private:
  const Config& config_;
  ReadJobLog read_;
};

}  // namespace daybook::ingest
