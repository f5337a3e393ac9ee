find_package(Threads REQUIRED)

# What a Python program was doing at a launch.
add_library(coalesce_python STATIC python/exit_gate.cpp python/interpreter.cpp python/python_stack.cpp
            python/torch_operators.cpp)
target_link_libraries(coalesce_python PUBLIC coalesce_cubin ${CMAKE_DL_LIBS})
set_target_properties(coalesce_python PROPERTIES UNITY_BUILD ON)

# The collectors' decisions, which need no CUDA.
add_library(coalesce_policy STATIC
  policy/argument_kinds.cpp policy/loaded_code.cpp
  policy/counter_lease.cpp policy/program_memory.cpp policy/sampling_policy.cpp addresses/table_io.cpp
  addresses/scout_plan.cpp addresses/scout_profile.cpp monitor/monitor_client.cpp monitor/pm_samples.cpp)
target_link_libraries(coalesce_policy PUBLIC coalesce_cubin coalesce_python coalesce_recording_io Threads::Threads)
set_target_properties(coalesce_policy PROPERTIES UNITY_BUILD ON)

if(NOT TARGET CUDA::cupti OR CUDAToolkit_VERSION VERSION_LESS 12.6.77)
  message(STATUS "No CUPTI from CUDA 12.6 Update 2 or later: coalesce-report gets no GPU engines")
  return()
endif()

get_target_property(cupti_link CUDA::cupti IMPORTED_LOCATION)
set(COALESCE_CUPTI_FILE "${cupti_link}.${CUDAToolkit_VERSION_MAJOR}" PARENT_SCOPE)

get_target_property(cupti_includes CUDA::cupti INTERFACE_INCLUDE_DIRECTORIES)

# The names of the driver's calls, by their numbers.
find_file(ALIGNED_CUPTI_CALL_IDS cupti_driver_cbid.h HINTS ${cupti_includes} ${CUDAToolkit_INCLUDE_DIRS} REQUIRED)
file(READ "${ALIGNED_CUPTI_CALL_IDS}" call_ids)
string(REGEX MATCHALL "CBID_cu[A-Za-z0-9_]* *= *[0-9]+" call_names "${call_ids}")
list(TRANSFORM call_names REPLACE "CBID_([^ =]*) *= *(.*)" "case \\2: return \"\\1\"")
file(CONFIGURE OUTPUT generated/call_names.inc CONTENT "${call_names};\n")

# Only NVIDIA's headers are needed: its libraries are loaded at run time.
file(GLOB engine_sources CONFIGURE_DEPENDS driver/*.cpp results/*.cpp tracking/*.cpp cupti/*.cpp counters/*.cpp)
add_library(coalesce_engines STATIC ${engine_sources} monitor/monitor_server.cpp monitor/pm_sampler.cpp)
target_link_libraries(coalesce_engines PUBLIC coalesce_policy ${CMAKE_DL_LIBS})
target_include_directories(coalesce_engines SYSTEM PUBLIC ${cupti_includes} ${CUDAToolkit_INCLUDE_DIRS})
target_include_directories(coalesce_engines PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")
set_target_properties(coalesce_engines PROPERTIES UNITY_BUILD ON)

# What the driver loads into the user's process. It exports its entry points alone, and has its own C++ runtime.
add_library(coalesce-collector MODULE injection.cpp)
target_link_options(coalesce-collector PRIVATE -static-libstdc++ LINKER:-z,nodelete
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(coalesce-collector PROPERTIES LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")

add_executable(coalesce-monitor monitor/main.cpp)

add_custom_target(coalesce_collectors)
foreach(target coalesce-collector coalesce-monitor)
  target_link_libraries(${target} PRIVATE coalesce_engines)
  target_link_options(${target} PRIVATE LINKER:--as-needed)
  set_target_properties(${target} PROPERTIES SKIP_BUILD_RPATH ON
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${COALESCE_COLLECTOR_DIR}"
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${COALESCE_COLLECTOR_DIR}")
  install(TARGETS ${target} DESTINATION "${COALESCE_COLLECTOR_DIR}" COMPONENT profiler)
  add_dependencies(coalesce_collectors ${target})
endforeach()

# A patch cannot be compiled just in time, so device code is built for every GPU that the toolkit knows.
execute_process(COMMAND "${CMAKE_CUDA_COMPILER}" --list-gpu-code OUTPUT_VARIABLE known_gpus)
string(REGEX MATCHALL "sm_(1[0-9][0-9]|[7-9][0-9])" gpu_targets "${known_gpus}")
list(TRANSFORM gpu_targets REPLACE "sm_(.+)" "-gencode=arch=compute_\\1,code=sm_\\1")

# Embeds the fatbin of a source in the collector, which finds its path in `macro`.
function(embed_device_code macro source header)
  cmake_path(GET source STEM name)
  set(fatbin "${CMAKE_CURRENT_BINARY_DIR}/${name}.fatbin")
  add_custom_command(OUTPUT "${fatbin}"
    COMMAND "${CMAKE_CUDA_COMPILER}" --fatbin ${ARGN} ${gpu_targets} -std=c++17
            "$<$<BOOL:${ALIGNED_WARNINGS_AS_ERRORS}>:-Werror=all-warnings>"
            "-I${PROJECT_SOURCE_DIR}/src/profiler" "${CMAKE_CURRENT_SOURCE_DIR}/${source}" -o "${fatbin}"
    DEPENDS ${source} ${header}
    COMMAND_EXPAND_LISTS VERBATIM)
  target_sources(coalesce-collector PRIVATE "${fatbin}")
  target_compile_definitions(coalesce-collector PRIVATE "${macro}=\"${fatbin}\"")
  set_property(SOURCE injection.cpp APPEND PROPERTY OBJECT_DEPENDS "${fatbin}")
endfunction()

embed_device_code(COALESCE_DELAY_FILE tracking/delay.cu tracking/delay.hpp -gencode=arch=compute_75,code=compute_75)
embed_device_code(COALESCE_DIGEST_FILE results/digest.cu "" -gencode=arch=compute_75,code=compute_75)

list(TRANSFORM ALIGNED_CUDA_TOOL_DIRS APPEND /../compute-sanitizer OUTPUT_VARIABLE sanitizer_homes)
find_library(ALIGNED_SANITIZER_LIBRARY sanitizer-public HINTS ${sanitizer_homes} PATH_SUFFIXES compute-sanitizer)
find_path(ALIGNED_SANITIZER_INCLUDE sanitizer_patching.h HINTS ${sanitizer_homes} PATH_SUFFIXES include)
if(NOT ALIGNED_SANITIZER_LIBRARY OR NOT ALIGNED_SANITIZER_INCLUDE)
  message(STATUS "No Compute Sanitizer API: coalesce-report gets no address engine")
  return()
endif()
set(COALESCE_SANITIZER_FILE "${ALIGNED_SANITIZER_LIBRARY}" PARENT_SCOPE)

target_sources(coalesce_engines PRIVATE
  addresses/address_engine.cpp addresses/address_sampler.cpp addresses/native_meter.cpp addresses/scout.cpp
  addresses/managed_pages.cpp addresses/scout_code.cpp addresses/scout_room.cpp addresses/writable_memory.cpp)
target_include_directories(coalesce_engines SYSTEM PUBLIC "${ALIGNED_SANITIZER_INCLUDE}")
set(scout_headers addresses/access_table.hpp addresses/scout_orders.hpp addresses/scout_rules.cuh)
embed_device_code(COALESCE_PATCH_FILE addresses/patch.cu "${scout_headers}"
  --compile-as-tools-patch -isystem "${ALIGNED_SANITIZER_INCLUDE}")
# Its functions are called in place of the driver's, so they may use no more registers than every caller has.
embed_device_code(COALESCE_HELPERS_FILE addresses/scout_helpers.cu "${scout_headers}"
  -rdc=true -dlink -maxrregcount=24 --cudadevrt=none)
