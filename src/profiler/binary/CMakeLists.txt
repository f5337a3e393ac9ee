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

add_library(coalesce_device_code STATIC
  architecture.cpp code_image.cpp device_code.cpp elf_file.cpp fatbin.cpp machine_accesses.cpp mapped_file.cpp
  ptx_header.cpp ptx_lexer.cpp)
target_link_libraries(coalesce_device_code PUBLIC coalesce_base PRIVATE ${elf_libraries} "${COALESCE_lz4_LIBRARY}")
