cmake_minimum_required(VERSION 3.22)

# Helm can read the version from nowhere else, so the chart is its one home.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS deploy/helm/Chart.yaml)
file(STRINGS deploy/helm/Chart.yaml version REGEX "^version: ")
string(REPLACE "version: " "" version ${version})
project(daybook VERSION ${version} LANGUAGES C CXX
  DESCRIPTION "Verified, private daily figures of a research cluster")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/StaticGrpc.cmake)
include(cmake/Layers.cmake)
include(cmake/Targets.cmake)

option(DAYBOOK_TESTS "Define the unit tests; the target `unit-tests` builds them" OFF)
if(DAYBOOK_TESTS)
  enable_testing()
  find_package(GTest REQUIRED)
  add_custom_target(unit-tests)
endif()

add_subdirectory(proto)
foreach(folder common joblog format prediction workload services)
  daybook_add_folders(${folder})
endforeach()
add_subdirectory(site)
add_subdirectory(cli)
# An image is built without it.
if(EXISTS ${PROJECT_SOURCE_DIR}/deploy/CMakeLists.txt)
  add_subdirectory(deploy)
endif()
if(DAYBOOK_TESTS)
  daybook_add_folders(tests)
endif()
