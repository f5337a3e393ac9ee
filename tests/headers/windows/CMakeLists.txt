# The header library's tests for Windows: with MSVC in the GitHub workflow, and with mingw-w64 under Wine in
# `./dev windows`. It is a project of its own, so that it needs none of what the two programs need.

cmake_minimum_required(VERSION 3.25)
project(aligned_on_windows LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 20)
enable_testing()

# From source: GoogleTest's DLLs can each keep a list of tests of their own, and then run none and pass.
set(GOOGLETEST_SOURCE /usr/src/googletest CACHE PATH "GoogleTest's source")
option(CONFORMING_PREPROCESSOR "Give MSVC /Zc:preprocessor, in place of its traditional preprocessor" OFF)
option(WITH_NVCC "Compile the device code too" OFF)

cmake_path(GET CMAKE_CURRENT_SOURCE_DIR PARENT_PATH tests)
add_subdirectory("${tests}/../.." aligned)
set(INSTALL_GTEST OFF)
set(gtest_force_shared_crt ON CACHE BOOL "")
add_subdirectory("${GOOGLETEST_SOURCE}" googletest EXCLUDE_FROM_ALL SYSTEM)

find_path(BOOST_INCLUDE boost/preprocessor/cat.hpp REQUIRED)
if(CMAKE_CROSSCOMPILING)
  # Boost's folder also holds the C library of Linux.
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/only_boost")
  file(CREATE_LINK "${BOOST_INCLUDE}/boost" "${PROJECT_BINARY_DIR}/only_boost/boost" SYMBOLIC)
  set(BOOST_INCLUDE "${PROJECT_BINARY_DIR}/only_boost")
endif()
include_directories(SYSTEM "${BOOST_INCLUDE}")
link_libraries(aligned::aligned)

if(MSVC)
  set(flags /bigobj "/Zc:preprocessor$<$<NOT:$<BOOL:${CONFORMING_PREPROCESSOR}>>:->")
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:${flags}>")
  list(TRANSFORM flags PREPEND -Xcompiler=)
  add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:${flags}>")
else()
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Werror>")
endif()

add_executable(headers after_windows_h.cpp "${tests}/complex_test.cpp" "${tests}/operands_test.cpp"
  "${tests}/soa_test.cpp" "${tests}/structs_test.cpp" "${tests}/support/accuracy.cpp" "${tests}/compile/c_header.c"
  "${tests}/compile/every_function.cpp")
target_link_libraries(headers PRIVATE GTest::gmock GTest::gtest_main)
add_test(NAME headers COMMAND headers --gtest_brief=1)
set_tests_properties(headers PROPERTIES FAIL_REGULAR_EXPRESSION " 0 tests from")

add_executable(views "${tests}/compile/views.cpp")
target_compile_options(views PRIVATE "$<$<CXX_COMPILER_ID:GNU>:-O2>")
add_test(NAME views COMMAND views)

if(WITH_NVCC)
  set(CMAKE_CUDA_ARCHITECTURES 75 90)
  enable_language(CUDA)
  set(CMAKE_CUDA_STANDARD 17)
  add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>")
  add_library(device_code OBJECT "${tests}/compile/device_code.cu")

  function(add_targets_test name)
    add_executable(${name} "${tests}/compile/several_targets.cu")
    add_test(NAME ${name} COMMAND "${CMAKE_COMMAND}" "-DPROGRAM=$<TARGET_FILE:${name}>" ${ARGN}
      -P "${tests}/compile/check_program.cmake")
  endfunction()
  add_targets_test(targets_agree "-DOUTPUT=reached main")
  add_targets_test(targets_differ -DMUST_FAIL=ON "-DOUTPUT=aligned: Parameters has one layout.*compute_75.*")
  target_compile_definitions(targets_differ PRIVATE FIRST_TARGET_DIFFERS)
endif()
