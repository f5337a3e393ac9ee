find_package(Threads REQUIRED)

# The collectors' decisions, which need no CUDA and are tested without it.
add_library(coalesce_policy STATIC policy/counter_lease.cpp policy/sampling_policy.cpp addresses/table_io.cpp)
target_link_libraries(coalesce_policy PUBLIC coalesce_cubin coalesce_recording_io Threads::Threads)

if(NOT TARGET CUDA::cupti OR CUDAToolkit_VERSION VERSION_LESS 12.6.77)
  message(STATUS "No CUPTI from CUDA 12.6 Update 2 or later: coalesce-report gets no GPU engines")
  return()
endif()

# By its soname, which is the name that the collector asks the loader for.
get_target_property(cupti_link CUDA::cupti IMPORTED_LOCATION)
set(COALESCE_CUPTI_FILE "${cupti_link}.${CUDAToolkit_VERSION_MAJOR}" PARENT_SCOPE)

# A library that the driver loads into the user's process: one symbol, and its own C++ runtime.
function(coalesce_add_injection name)
  add_library(${name} MODULE ${ARGN})
  set_target_properties(${name} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${COALESCE_COLLECTOR_DIR}"
    LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map"
    SKIP_BUILD_RPATH ON)
  target_link_libraries(${name} PRIVATE coalesce_base)
  target_link_options(${name} PRIVATE -static-libstdc++ LINKER:--as-needed LINKER:-z,nodelete
    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
  install(TARGETS ${name} LIBRARY DESTINATION "${COALESCE_COLLECTOR_DIR}" COMPONENT profiler)
  add_dependencies(coalesce_collectors ${name})
endfunction()
add_custom_target(coalesce_collectors)

coalesce_add_injection(coalesce-inject inject.cpp)

# There are over a hundred of these calls, and each release adds some.
get_target_property(cupti_includes CUDA::cupti INTERFACE_INCLUDE_DIRECTORIES)
find_file(ALIGNED_CUPTI_CALL_IDS cupti_driver_cbid.h HINTS ${cupti_includes} ${CUDAToolkit_INCLUDE_DIRS} REQUIRED)
file(READ "${ALIGNED_CUPTI_CALL_IDS}" call_ids)
string(REGEX MATCHALL "CUPTI_DRIVER_TRACE_CBID_cuMem(cpy|set|Free)[A-Za-z0-9_]*" memory_calls "${call_ids}")
list(JOIN memory_calls ",\n" memory_calls)
file(CONFIGURE OUTPUT generated/memory_calls.inc CONTENT "${memory_calls}\n")

add_library(coalesce_tracking STATIC
  tracking/driver.cpp tracking/driver_calls.cpp tracking/failure_watch.cpp tracking/graph_plan.cpp
  tracking/graph_registry.cpp tracking/graph_stepper.cpp tracking/host_stack.cpp tracking/kernel_call.cpp
  tracking/kernel_registry.cpp tracking/sample_runner.cpp tracking/tracker.cpp)
target_link_libraries(coalesce_tracking PUBLIC coalesce_policy CUDA::cuda_driver)
target_include_directories(coalesce_tracking SYSTEM PUBLIC
  "$<TARGET_PROPERTY:CUDA::cupti,INTERFACE_INCLUDE_DIRECTORIES>")
target_include_directories(coalesce_tracking PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")
set_target_properties(coalesce_tracking PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

coalesce_add_injection(coalesce-counters
  counters/counter_sampler.cpp counters/entry.cpp counters/metric_set.cpp counters/range_profiler.cpp)
target_link_libraries(coalesce-counters PRIVATE coalesce_tracking CUDA::cupti)

add_executable(coalesce-probe counters/probe.cpp)
target_link_libraries(coalesce-probe PRIVATE coalesce_tracking CUDA::cupti)
target_link_options(coalesce-probe PRIVATE LINKER:--as-needed)
set_target_properties(coalesce-probe PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${COALESCE_COLLECTOR_DIR}" SKIP_BUILD_RPATH ON)
install(TARGETS coalesce-probe RUNTIME DESTINATION "${COALESCE_COLLECTOR_DIR}" COMPONENT profiler)
add_dependencies(coalesce_collectors coalesce-probe)

list(TRANSFORM ALIGNED_CUDA_TOOL_DIRS APPEND /../compute-sanitizer OUTPUT_VARIABLE sanitizer_homes)
find_library(ALIGNED_SANITIZER_LIBRARY sanitizer-public HINTS ${sanitizer_homes} PATH_SUFFIXES compute-sanitizer)
find_path(ALIGNED_SANITIZER_INCLUDE sanitizer_patching.h HINTS ${sanitizer_homes} PATH_SUFFIXES include)
if(NOT ALIGNED_SANITIZER_LIBRARY OR NOT ALIGNED_SANITIZER_INCLUDE)
  message(STATUS "No Compute Sanitizer API: coalesce-report gets no address engine")
  return()
endif()

set(COALESCE_SANITIZER_FILE "${ALIGNED_SANITIZER_LIBRARY}" PARENT_SCOPE)

# A patch cannot be compiled just in time, so it is built for every GPU from sm_70 on that the toolkit knows.
execute_process(COMMAND "${CMAKE_CUDA_COMPILER}" --list-gpu-code OUTPUT_VARIABLE known_gpus)
string(REGEX MATCHALL "sm_(1[0-9][0-9]|[7-9][0-9])" patch_targets "${known_gpus}")
list(TRANSFORM patch_targets REPLACE "sm_(.+)" "-gencode=arch=compute_\\1,code=sm_\\1")
set(patch "${CMAKE_CURRENT_BINARY_DIR}/patch.fatbin")
add_custom_command(OUTPUT "${patch}"
  COMMAND "${CMAKE_CUDA_COMPILER}" --fatbin --compile-as-tools-patch ${patch_targets} -std=c++17
          "$<$<BOOL:${ALIGNED_WARNINGS_AS_ERRORS}>:-Werror=all-warnings>"
          "-I${PROJECT_SOURCE_DIR}/src/profiler" -isystem "${ALIGNED_SANITIZER_INCLUDE}"
          "${CMAKE_CURRENT_SOURCE_DIR}/addresses/patch.cu" -o "${patch}"
  DEPENDS addresses/patch.cu addresses/access_table.hpp
  COMMAND_EXPAND_LISTS VERBATIM)

coalesce_add_injection(coalesce-addresses addresses/address_sampler.cpp addresses/entry.cpp "${patch}")
set_source_files_properties(addresses/address_sampler.cpp PROPERTIES
  OBJECT_DEPENDS "${patch}" COMPILE_DEFINITIONS "COALESCE_PATCH_FILE=\"${patch}\"")
target_include_directories(coalesce-addresses SYSTEM PRIVATE "${ALIGNED_SANITIZER_INCLUDE}")
target_link_libraries(coalesce-addresses PRIVATE coalesce_tracking "${ALIGNED_SANITIZER_LIBRARY}")
