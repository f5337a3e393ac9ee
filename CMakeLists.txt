cmake_minimum_required(VERSION 3.25)
project(aligned VERSION 0.2.0 DESCRIPTION "Structs that meet CUDA global memory" LANGUAGES CXX)

option(ALIGNED_BUILD_HEADERS "Install the header library, and build its tests and examples" ${PROJECT_IS_TOP_LEVEL})
option(ALIGNED_BUILD_PROFILER "Build coalesce-report" ${PROJECT_IS_TOP_LEVEL})
option(ALIGNED_BUILD_CHECK "Build aligned-check" ${PROJECT_IS_TOP_LEVEL})
option(ALIGNED_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(ALIGNED_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(ALIGNED_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(ALIGNED_REQUIRE_ALL "Fail rather than leave out a part whose dependencies are missing" OFF)
option(ALIGNED_QUICK_BUILD "Spend more memory on compiling, and less time on optimising the reports" OFF)
option(ALIGNED_WARNINGS_AS_ERRORS "Treat compiler warnings as errors" OFF)

include(GNUInstallDirs)
list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")

add_library(aligned INTERFACE)
add_library(aligned::aligned ALIAS aligned)
target_include_directories(aligned INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(aligned INTERFACE cxx_std_11)

# Projects test for aligned_add_check, so it exists only where there is a checker to run.
find_program(ALIGNED_CHECK_PROGRAM aligned-check)
if(ALIGNED_BUILD_CHECK OR ALIGNED_CHECK_PROGRAM)
  include(AlignedCheck)
endif()

# A project that only wants the headers pays for no probing.
if(ALIGNED_BUILD_PROFILER OR ALIGNED_BUILD_CHECK OR ALIGNED_BUILD_TESTS OR ALIGNED_BUILD_EXAMPLES
   OR ALIGNED_BUILD_BENCHMARKS)
  include(BuildSettings)
  include(CudaSetup)
endif()

if(ALIGNED_BUILD_TESTS)
  enable_testing()
  include(Testing)
endif()

if(ALIGNED_BUILD_PROFILER OR ALIGNED_BUILD_CHECK)
  add_subdirectory(src/common)
endif()
if(ALIGNED_BUILD_PROFILER)
  add_subdirectory(src/profiler)
endif()
if(ALIGNED_BUILD_CHECK)
  add_subdirectory(src/check)
endif()
if(ALIGNED_BUILD_EXAMPLES AND ALIGNED_HAVE_CUDA)
  add_subdirectory(examples)
endif()
if(ALIGNED_BUILD_TESTS)
  add_subdirectory(tests)
endif()
if(ALIGNED_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()

if(ALIGNED_REQUIRE_ALL)
  include(RequireAll)
endif()
if(ALIGNED_BUILD_HEADERS OR ALIGNED_BUILD_PROFILER OR ALIGNED_BUILD_CHECK)
  include(Install)
endif()
if(PROJECT_IS_TOP_LEVEL)
  include(Package)
endif()
