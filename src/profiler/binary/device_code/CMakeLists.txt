add_library(coalesce_device_code STATIC
  architecture.cpp code_image.cpp device_code.cpp elf_file.cpp fatbin.cpp machine_accesses.cpp mapped_file.cpp
  missing_code.cpp present_gpus.cpp ptx_header.cpp ptx_lexer.cpp ptxas_check.cpp targets_report.cpp verdict.cpp)
target_link_libraries(coalesce_device_code
  PUBLIC coalesce_base PRIVATE ${elf_libraries} "${COALESCE_lz4_LIBRARY}" ${CMAKE_DL_LIBS})
