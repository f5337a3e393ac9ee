add_library(coalesce_cubin STATIC cubin.cpp wait_loops.cpp)
target_link_libraries(coalesce_cubin PUBLIC coalesce_recording)

# Static where possible, so that coalesce-report runs on machines that have only the CUDA toolkit.
foreach(library dw elf z zstd lz4)
  find_library(COALESCE_${library}_LIBRARY NAMES lib${library}.a ${library} REQUIRED)
endforeach()
set(elf_libraries "${COALESCE_elf_LIBRARY}" "${COALESCE_z_LIBRARY}" "${COALESCE_zstd_LIBRARY}")

add_library(coalesce_debug_info STATIC dwarf_file.cpp dwarf_types.cpp host_debug_info.cpp line_table.cpp)
target_link_libraries(coalesce_debug_info PUBLIC coalesce_cubin PRIVATE "${COALESCE_dw_LIBRARY}" ${elf_libraries})
set_target_properties(coalesce_debug_info PROPERTIES UNITY_BUILD ON)

add_subdirectory(device_code)
