# A target is made of the .cc files of the folder that defines it.

# Adds each folder under `root` that has a CMakeLists.txt, at any depth.
function(daybook_add_folders root)
  file(GLOB_RECURSE lists CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${root}/CMakeLists.txt)

  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    cmake_path(SET folder NORMALIZE ${folder}/)
    if(NOT folder STREQUAL "${CMAKE_CURRENT_SOURCE_DIR}/")
      add_subdirectory(${folder})
    endif()
  endforeach()
endfunction()

function(daybook_fill_target name)
  file(GLOB sources CONFIGURE_DEPENDS *.cc)
  target_sources(${name} PRIVATE ${sources})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

# daybook_library(NAME DEPENDENCY...)
function(daybook_library name)
  add_library(${name} STATIC)
  daybook_fill_target(${name} ${ARGN})
endfunction()

# daybook_hot_library(NAME DEPENDENCY...): a library that every row or every person's day passes
# through. Its short loops, such as over the resources, gain from being unrolled.
function(daybook_hot_library name)
  daybook_library(${name} ${ARGN})
  target_compile_options(${name} PRIVATE $<$<CONFIG:Release>:-O3$<SEMICOLON>-fno-tree-slp-vectorize>)
endfunction()

# daybook_program(NAME DEPENDENCY...): an installed program.
function(daybook_program name)
  add_executable(${name})
  daybook_fill_target(${name} ${ARGN})
  install(TARGETS ${name} COMPONENT ${name})
endfunction()

# daybook_verbs(NAME DEPENDENCY...): verbs of the `daybook` command.
function(daybook_verbs name)
  add_library(${name} OBJECT)
  daybook_fill_target(${name} cli_verb ${ARGN})
  set_property(GLOBAL APPEND PROPERTY DAYBOOK_VERBS ${name})
endfunction()

# daybook_test(NAME DEPENDENCY...): a GoogleTest program, in tests/ of the build folder.
function(daybook_test name)
  add_executable(${name} EXCLUDE_FROM_ALL)
  daybook_fill_target(${name} GTest::gmock GTest::gtest_main ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  # Optimising GoogleTest's macros takes longer than running the tests.
  target_compile_options(${name} PRIVATE -O0)
  add_dependencies(unit-tests ${name})
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

# daybook_fuzzer(NAME DEPENDENCY...): a libFuzzer program, in fuzz/ of the build folder. Other
# builds define only its objects, for the linter.
function(daybook_fuzzer name)
  if(NOT DAYBOOK_FUZZ)
    add_library(${name} OBJECT EXCLUDE_FROM_ALL)
    daybook_fill_target(${name} ${ARGN})
    return()
  endif()
  add_executable(${name} EXCLUDE_FROM_ALL)
  daybook_fill_target(${name} ${ARGN})
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fuzz)
  add_dependencies(fuzzers ${name})
endfunction()
