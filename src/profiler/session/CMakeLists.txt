add_library(coalesce_session STATIC
  child_process.cpp engine_run.cpp installation.cpp monitor_process.cpp program_details.cpp record.cpp
  signal_witness.cpp local_uses.cpp source_excerpt.cpp source_text.cpp)
target_link_libraries(coalesce_session
  PUBLIC coalesce_model coalesce_recording_io PRIVATE coalesce_targets coalesce_analysis coalesce_debug_info ${CMAKE_DL_LIBS})
set_target_properties(coalesce_session PROPERTIES UNITY_BUILD ON)

file(RELATIVE_PATH collectors_from_bin "/${CMAKE_INSTALL_BINDIR}" "/${COALESCE_COLLECTOR_DIR}")
target_compile_definitions(coalesce_session PRIVATE
  COALESCE_COLLECTORS_FROM_BIN="${collectors_from_bin}"
  COALESCE_CUDA_MAJOR=$<IF:$<BOOL:${CUDAToolkit_VERSION_MAJOR}>,${CUDAToolkit_VERSION_MAJOR},0>
  COALESCE_CUPTI_FILE="${COALESCE_CUPTI_FILE}"
  COALESCE_SANITIZER_FILE="${COALESCE_SANITIZER_FILE}")

add_executable(signal-witness signal_witness_main.cpp)
set_target_properties(signal-witness PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${COALESCE_COLLECTOR_DIR}")
install(TARGETS signal-witness DESTINATION "${COALESCE_COLLECTOR_DIR}" COMPONENT profiler)
add_dependencies(coalesce_session signal-witness)
