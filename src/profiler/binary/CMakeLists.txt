# The collectors link this one, so it needs no library.
add_library(coalesce_cubin STATIC
  callees.cpp code_traits.cpp cubin.cpp cubin_links.cpp elf_file.cpp kernel_code.cpp mapped_file.cpp scout_image.cpp)
target_link_libraries(coalesce_cubin PUBLIC coalesce_recording)

# Static where possible, so that coalesce-report runs on machines that have only the CUDA toolkit.
foreach(library dw elf z zstd bz2 lzma lz4)
  find_library(COALESCE_${library}_LIBRARY NAMES lib${library}.a ${library} NAMES_PER_DIR REQUIRED)
endforeach()

add_library(coalesce_debug_info STATIC code_blocks.cpp dwarf_types.cpp host_debug_info.cpp line_table.cpp)
target_link_libraries(coalesce_debug_info PUBLIC coalesce_cubin PRIVATE
  ${COALESCE_dw_LIBRARY} ${COALESCE_elf_LIBRARY} ${COALESCE_z_LIBRARY} ${COALESCE_zstd_LIBRARY}
  ${COALESCE_bz2_LIBRARY} ${COALESCE_lzma_LIBRARY} ${CMAKE_DL_LIBS})

add_library(coalesce_device_code STATIC
  code_image.cpp device_code.cpp fatbin.cpp machine_accesses.cpp ptx_header.cpp ptx_lexer.cpp)
target_link_libraries(coalesce_device_code PUBLIC coalesce_cubin PRIVATE ${COALESCE_zstd_LIBRARY} ${COALESCE_lz4_LIBRARY})
set_target_properties(coalesce_cubin coalesce_debug_info coalesce_device_code PROPERTIES UNITY_BUILD ON)
