add_library(coalesce_compare STATIC
  buffer_pairs.cpp element_layout.cpp expected_files.cpp expected_memory.cpp expected_text.cpp file_journal.cpp
  heir.cpp noise.cpp preloading.cpp process_pair.cpp rearranged_buffers.cpp
  run_memory.cpp value_deviation.cpp variation.cpp)
target_link_libraries(coalesce_compare PUBLIC coalesce_session PRIVATE coalesce_debug_info coalesce_device_code)
set_target_properties(coalesce_compare PROPERTIES UNITY_BUILD ON)
# It reads millions of values, which would take minutes in a debug build.
set_source_files_properties(value_deviation.cpp PROPERTIES COMPILE_OPTIONS -O2)

# It is loaded into every process of a command, so it needs nothing but the C library and exports no inline function.
function(add_preloaded_library name source)
  add_library(${name} MODULE ${source})
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}/src/profiler")
  target_compile_options(${name} PRIVATE -O2 -fno-exceptions -fno-threadsafe-statics -fno-sanitize=all -U_FORTIFY_SOURCE)
  target_link_options(${name} PRIVATE -fno-sanitize=all LINKER:--as-needed)
  target_link_libraries(${name} PRIVATE ${CMAKE_DL_LIBS})
  set_target_properties(${name} PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${COALESCE_COLLECTOR_DIR}")
  install(TARGETS ${name} DESTINATION "${COALESCE_COLLECTOR_DIR}" COMPONENT profiler)
endfunction()

add_preloaded_library(coalesce-file-watch file_watch.cpp)
add_dependencies(coalesce_compare coalesce-file-watch)
