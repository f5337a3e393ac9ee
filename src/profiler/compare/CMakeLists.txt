add_library(coalesce_compare STATIC
  buffer_pairs.cpp element_layout.cpp expected_files.cpp expected_memory.cpp expected_text.cpp file_journal.cpp
  noise.cpp process_pair.cpp run_memory.cpp value_deviation.cpp variation.cpp)
target_link_libraries(coalesce_compare PUBLIC coalesce_session PRIVATE coalesce_debug_info coalesce_device_code)
set_target_properties(coalesce_compare PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
# It reads millions of values, which would take minutes in a debug build.
set_source_files_properties(value_deviation.cpp PROPERTIES COMPILE_OPTIONS -O2)

# It is loaded into every process of a run, so it needs nothing but the C library and exports no inline function.
add_library(coalesce-file-watch MODULE file_watch.cpp)
target_include_directories(coalesce-file-watch PRIVATE "${PROJECT_SOURCE_DIR}/src/profiler")
target_compile_options(coalesce-file-watch PRIVATE
  -O2 -fno-exceptions -fno-threadsafe-statics -fno-sanitize=all -U_FORTIFY_SOURCE)
target_link_options(coalesce-file-watch PRIVATE -fno-sanitize=all LINKER:--as-needed)
target_link_libraries(coalesce-file-watch PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(coalesce-file-watch PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${COALESCE_COLLECTOR_DIR}")
install(TARGETS coalesce-file-watch DESTINATION "${COALESCE_COLLECTOR_DIR}" COMPONENT profiler)
add_dependencies(coalesce_compare coalesce-file-watch)
