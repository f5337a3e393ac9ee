# Static, so that coalesce-report runs on machines that have only the CUDA toolkit.
foreach(library elf z zstd lz4)
  find_library(COALESCE_${library}_LIBRARY NAMES lib${library}.a ${library} REQUIRED)
  list(APPEND device_code_libraries "${COALESCE_${library}_LIBRARY}")
endforeach()

add_library(coalesce_device_code STATIC
  architecture.cpp code_image.cpp device_code.cpp elf_file.cpp fatbin.cpp machine_accesses.cpp mapped_file.cpp
  missing_code.cpp present_gpus.cpp ptx_header.cpp ptx_lexer.cpp ptxas_check.cpp targets_report.cpp verdict.cpp)
target_link_libraries(coalesce_device_code PUBLIC coalesce_base PRIVATE ${device_code_libraries} ${CMAKE_DL_LIBS})
