// IngestService, wired to the sources.
#pragma once

#include <optional>
#include <string>
#include <utility>

#include "common/config/config.h"
#include "daybook/v1/ingest.grpc.pb.h"
#include "services/ingest/stream/job_source.h"

namespace daybook::ingest {

class IngestService final : public v1::IngestService::Service {
 public:
  // `readings`, if given, stand in for the sources beside Slurm.
  IngestService(const Config& config, std::string secret, JobSource& jobs,
                std::optional<v1::Readings> readings)
      : config_(config), secret_(std::move(secret)), jobs_(jobs), readings_(std::move(readings)) {}

  grpc::Status Describe(grpc::ServerContext* context, const v1::DescribeRequest* request,
                        v1::DescribeResponse* response) override;
  grpc::Status ReadJobs(grpc::ServerContext* context, const v1::ReadJobsRequest* request,
                        grpc::ServerWriter<v1::ReadJobsResponse>* writer) override;
  grpc::Status ReadSources(grpc::ServerContext* context, const v1::ReadSourcesRequest* request,
                           grpc::ServerWriter<v1::ReadSourcesResponse>* writer) override;
  grpc::Status CheckSources(grpc::ServerContext* context, const v1::CheckSourcesRequest* request,
                            v1::CheckSourcesResponse* response) override;

 private:
  const Config& config_;
  std::string secret_;
  JobSource& jobs_;
  std::optional<v1::Readings> readings_;
};

}  // namespace daybook::ingest
