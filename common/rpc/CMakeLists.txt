daybook_library(rpc base flags proto_common absl::synchronization gRPC::grpc++)
