# What the Windows workflow builds with real MSVC: the C2719 limits that aligned-check assumes. It is a project of its
# own, so that it needs no CUDA toolkit.

cmake_minimum_required(VERSION 3.25)
project(aligned_on_msvc LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 20)
enable_testing()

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
