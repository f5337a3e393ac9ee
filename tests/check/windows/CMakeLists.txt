# What the Windows workflow builds with real MSVC: the header library's portable tests, and the C2719 limits that
# aligned-check assumes. It is a project of its own, so that it needs no CUDA toolkit.

cmake_minimum_required(VERSION 3.25)
project(aligned_on_msvc LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 20)
enable_testing()

set(root "${CMAKE_CURRENT_SOURCE_DIR}/../../..")
add_subdirectory("${root}" aligned)
find_package(GTest CONFIG REQUIRED)
find_path(boost_include boost/pfr/tuple_size.hpp REQUIRED)

add_executable(headers
  "${root}/tests/headers/structs_test.cpp"
  "${root}/tests/headers/compile/every_function.cpp"
  "${root}/tests/headers/compile/pinned_layouts.cpp")
target_include_directories(headers SYSTEM PRIVATE "${boost_include}")
target_link_libraries(headers PRIVATE aligned::aligned GTest::gmock GTest::gtest_main)
target_compile_options(headers PRIVATE "$<$<CXX_COMPILER_ID:MSVC>:/Zc:preprocessor;/Zc:__cplusplus;/bigobj>")
add_test(NAME headers COMMAND headers)

function(add_parameter_test name alignment parameter)
  add_library(${name} OBJECT EXCLUDE_FROM_ALL inputs/parameter.cpp)
  target_compile_definitions(${name} PRIVATE ALIGNMENT=${alignment} ${parameter})
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} --build "${CMAKE_BINARY_DIR}" --config $<CONFIG> --target ${name})
  set_tests_properties(${name} PROPERTIES RESOURCE_LOCK build_tree)
endfunction()

add_parameter_test(by_reference_128_compiles 128 BY_REFERENCE)
add_parameter_test(by_value_64_compiles 64 BY_VALUE)
if(MSVC)
  add_parameter_test(by_value_128_gives_c2719 128 BY_VALUE)
  set_tests_properties(by_value_128_gives_c2719 PROPERTIES PASS_REGULAR_EXPRESSION "error C2719")
endif()
