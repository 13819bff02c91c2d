# gRPC comes as some fifty shared libraries, and each of a run's five programs would spend longer
# loading them than a night's jobs take to read. So the programs hold their own copy of those whose
# archives the system has. OpenSSL and every other library stay shared.
option(DAYBOOK_STATIC_GRPC "Link gRPC, Protocol Buffers, Abseil and RE2 into the programs" ON)
find_library(GRPC_ARCHIVE libgrpc.a)
if(NOT DAYBOOK_STATIC_GRPC OR NOT GRPC_ARCHIVE)
  return()
endif()

# Their licences go with them. Debian keeps those here.
foreach(library absl grpc protobuf re2)
  install(FILES /usr/share/doc/lib${library}-dev/copyright RENAME ${library} OPTIONAL
    DESTINATION share/doc/daybook/licenses COMPONENT daybook)
endforeach()

get_directory_property(targets IMPORTED_TARGETS)
list(FILTER targets INCLUDE REGEX "^(absl|gRPC|protobuf|re2)::")
foreach(target IN LISTS targets)
  get_target_property(type ${target} TYPE)
  if(type MATCHES "^(SHARED|UNKNOWN)_LIBRARY$")
    get_target_property(file ${target} LOCATION)
    string(REGEX REPLACE "\\.so[.0-9]*$" ".a" file ${file})
    get_target_property(configurations ${target} IMPORTED_CONFIGURATIONS)
    list(TRANSFORM configurations PREPEND IMPORTED_LOCATION_)
    foreach(property IMPORTED_LOCATION ${configurations})
      set_property(TARGET ${target} PROPERTY ${property} ${file})
    endforeach()
  elseif(target STREQUAL "re2::re2")
    # Found by pkg-config, it has only linker flags.
    get_target_property(flags ${target} INTERFACE_LINK_LIBRARIES)
    list(TRANSFORM flags REPLACE "^-lre2$" "-l:libre2.a")
    set_property(TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES ${flags})
  endif()
endforeach()
