// PublishService of proto/daybook/v1/publish.proto.
#pragma once

#include <mutex>
#include <utility>

#include "daybook/v1/publish.grpc.pb.h"
#include "services/publish/publisher/publisher.h"

namespace daybook::publish {

class Service final : public v1::PublishService::Service {
 public:
  explicit Service(Settings settings) : settings_(std::move(settings)) {}

  grpc::Status Publish(grpc::ServerContext* context, const v1::PublishRequest* request,
                       grpc::ServerWriter<v1::PublishResponse>* writer) override;
  grpc::Status CheckRemote(grpc::ServerContext* context, const v1::CheckRemoteRequest* request,
                           v1::CheckRemoteResponse* response) override;

 private:
  const Settings settings_;
  // libgit2's settings and the watchdog are the whole process's, so calls take turns.
  std::mutex turn_;
};

}  // namespace daybook::publish
