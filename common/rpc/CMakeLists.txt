daybook_library(rpc base flags proto_common gRPC::grpc++)
