add_library(coalesce_cubin STATIC cubin.cpp wait_loops.cpp)
target_link_libraries(coalesce_cubin PUBLIC coalesce_recording)

# Linked statically where possible, so that the program also runs on machines without elfutils.
find_library(ALIGNED_LIBDW NAMES libdw.a dw REQUIRED)
find_library(ALIGNED_LIBELF NAMES libelf.a elf REQUIRED)
find_library(ALIGNED_LIBZSTD NAMES libzstd.a zstd REQUIRED)
find_package(ZLIB REQUIRED)

add_library(coalesce_debug_info STATIC dwarf_types.cpp host_debug_info.cpp line_table.cpp)
target_link_libraries(coalesce_debug_info
  PUBLIC coalesce_cubin PRIVATE "${ALIGNED_LIBDW}" "${ALIGNED_LIBELF}" "${ALIGNED_LIBZSTD}" ZLIB::ZLIB)
set_target_properties(coalesce_debug_info PROPERTIES UNITY_BUILD ON)
