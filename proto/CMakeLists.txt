# For each NAME.proto: the library proto_NAME of its messages and, where it has a service, rpc_NAME.
# Logic links only the first, and so never sees gRPC's headers.
set(out ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${out})
file(GLOB files CONFIGURE_DEPENDS daybook/v1/*.proto)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})

foreach(file IN LISTS files)
  cmake_path(GET file STEM name)
  set(stem ${out}/daybook/v1/${name})
  add_custom_command(
    OUTPUT ${stem}.pb.cc ${stem}.pb.h ${stem}.grpc.pb.cc ${stem}.grpc.pb.h
    COMMAND protobuf::protoc -I ${CMAKE_CURRENT_SOURCE_DIR} --cpp_out ${out} --grpc_out ${out}
            --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin> ${file}
    DEPENDS ${file})

  file(STRINGS ${file} imports REGEX "^import ")
  list(TRANSFORM imports REPLACE ".*/([a-z_]+)\\.proto.*" "proto_\\1")
  add_library(proto_${name} STATIC ${stem}.pb.cc)
  target_include_directories(proto_${name} SYSTEM PUBLIC ${out})
  target_link_libraries(proto_${name} PUBLIC protobuf::libprotobuf ${imports})
  set_target_properties(proto_${name} PROPERTIES UNITY_BUILD OFF)

  file(STRINGS ${file} services REGEX "^service ")
  if(services)
    add_library(rpc_${name} STATIC ${stem}.grpc.pb.cc)
    target_link_libraries(rpc_${name} PUBLIC proto_${name} gRPC::grpc++)
    # Stubs do no work of their own, and optimising their templates takes long.
    target_compile_options(rpc_${name} PRIVATE -O0)
    set_target_properties(rpc_${name} PROPERTIES UNITY_BUILD OFF)
  endif()
endforeach()
