find_package(rapidcheck REQUIRED)
find_package(nlohmann_json REQUIRED)

add_library(profiler_test_paths INTERFACE)
target_compile_definitions(profiler_test_paths INTERFACE
  COALESCE_REPORT="$<TARGET_FILE:coalesce-report>"
  TESTS_DIR="${PROJECT_SOURCE_DIR}/tests"
  PROGRAMS_DIR="${CMAKE_CURRENT_BINARY_DIR}/programs")

# Apart from the rest, so that the tsan preset can build just this.
aligned_add_tests(collector_tests
  SOURCES journal_test.cpp policy_test.cpp sampling_policy_test.cpp scout_plan_test.cpp table_test.cpp
  LIBRARIES coalesce_policy)

aligned_add_tests(analysis_tests
  SOURCES classifier_test.cpp compare_memory_test.cpp compare_output_test.cpp
          fix_search_test.cpp fix_test.cpp names_test.cpp recorded_patterns_test.cpp recorded_programs_test.cpp
  LIBRARIES coalesce_fix coalesce_report coalesce_recording_io profiler_test_paths rapidcheck)

add_executable(fake_collector fake_collector.cpp)
target_link_libraries(fake_collector PRIVATE coalesce_recording_io)
set_target_properties(fake_collector PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/programs")
add_dependencies(analysis_tests coalesce-report fake_collector)
set_target_properties(collector_tests analysis_tests PROPERTIES UNITY_BUILD ON)

if(NOT TARGET coalesce-collector OR NOT ALIGNED_SANITIZER_INCLUDE)
  return()
endif()

# The code that runs inside users' processes, against a scripted driver.
add_library(old_driver MODULE scripted/old_driver.cpp)
aligned_add_tests(scripted_tests
  SOURCES scripted/gpu.cpp scripted/launches_test.cpp scripted/graphs_test.cpp scripted/counters_test.cpp
          scripted/monitor_test.cpp scripted/results_test.cpp scripted/scouts.cpp scripted/scouts_test.cpp
          libraries_test.cpp scripted/identity_test.cpp
  LIBRARIES coalesce_engines)
target_compile_definitions(scripted_tests PRIVATE
  OLD_DRIVER="$<TARGET_FILE:old_driver>" CUPTI_FILE="$<TARGET_FILE:CUDA::cupti>"
  NVCC="${CMAKE_CUDA_COMPILER}" TESTS_DIR="${PROJECT_SOURCE_DIR}/tests")
set_target_properties(scripted_tests PROPERTIES UNITY_BUILD ON)
add_dependencies(scripted_tests old_driver)

# add_test_program(NAME SOURCES ... OPTIONS ...): a CUDA program for the tests to profile.
function(add_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;OPTIONS")
  add_executable(profiled-${name} ${arg_SOURCES})
  target_compile_options(profiled-${name} PRIVATE -lineinfo ${arg_OPTIONS})
  set_target_properties(profiled-${name} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/programs")
  add_dependencies(profiled_programs profiled-${name})
endfunction()

add_custom_target(profiled_programs DEPENDS coalesce-report fake_collector)
add_test_program(patterns SOURCES ../inputs/patterns.cu)
add_test_program(solver SOURCES ../inputs/solver.cu)
# Machine code for embedded GPUs alone, so that it runs on no machine that runs these tests.
add_test_program(wrong-gpu SOURCES ../inputs/solver.cu)
add_test_program(wrong-gpu-rdc SOURCES ../inputs/solver.cu)
set(embedded_gpu "110-real")
if(CUDAToolkit_VERSION VERSION_LESS 13)
  set(embedded_gpu "72-real")
endif()
set_target_properties(profiled-wrong-gpu profiled-wrong-gpu-rdc PROPERTIES CUDA_ARCHITECTURES ${embedded_gpu})
set_target_properties(profiled-wrong-gpu-rdc PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
add_test_program(structs SOURCES programs/structs.cu OPTIONS -g --extended-lambda)
add_test_program(scenarios
  SOURCES programs/scenarios.cu programs/graph_scenarios.cu programs/access_scenarios.cu
          programs/figure_scenarios.cu programs/memory_hazards.cu programs/effect_hazards.cu
          programs/waiting_hazards.cu programs/virtual_calls.cu programs/long_scenarios.cu
          programs/notice_hazards.cu programs/managed_scenarios.cu)
add_test_program(blas-calls SOURCES programs/blas_calls.cu OPTIONS -g)
target_link_libraries(profiled-blas-calls PRIVATE CUDA::cublas)
add_test_program(child-launch SOURCES programs/child_launch.cu)
set_target_properties(profiled-child-launch PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
add_test_program(callers SOURCES programs/callers.cu programs/callees.cu)
set_target_properties(profiled-callers PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
add_test_program(like-launches SOURCES programs/like_launches.cu programs/namesake.cu OPTIONS -DSTRIDE=8)
foreach(stride 1 8)
  add_library(like-launches-${stride} MODULE programs/namesake.cu)
  target_compile_definitions(like-launches-${stride} PRIVATE STRIDE=${stride})
  set_target_properties(like-launches-${stride} PROPERTIES
    PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/programs")
  add_dependencies(profiled-like-launches like-launches-${stride})
endforeach()

aligned_add_tests(launcher_tests
  SOURCES binary_test.cpp launcher_test.cpp tutorial_test.cpp
  LIBRARIES coalesce_debug_info coalesce_analysis profiler_test_paths nlohmann_json::nlohmann_json)

aligned_add_tests(profiler_gpu_tests GPU
  SOURCES gpu_engines_test.cpp gpu_failures_test.cpp gpu_frameworks_test.cpp gpu_hazards_test.cpp
          gpu_like_launches_test.cpp gpu_results_test.cpp gpu_scouts_test.cpp gpu_tutorial_test.cpp
  LIBRARIES profiler_test_paths nlohmann_json::nlohmann_json)


foreach(tests launcher_tests profiler_gpu_tests)
  add_dependencies(${tests} profiled_programs)
  target_compile_definitions(${tests} PRIVATE NVCC="${CMAKE_CUDA_COMPILER}" NVDISASM="${ALIGNED_NVDISASM}")
  set_target_properties(${tests} PROPERTIES UNITY_BUILD ON)
endforeach()
