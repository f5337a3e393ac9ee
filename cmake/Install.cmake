# Installs the headers, the CMake package and the manual. The programs have rules beside their sources.

include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_DATADIR}/cmake/aligned")
configure_package_config_file(cmake/alignedConfig.cmake.in alignedConfig.cmake INSTALL_DESTINATION "${package_dir}")
# Every later release serves a program that was written against an earlier one.
write_basic_package_version_file(alignedConfigVersion.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)

# Each part that CMake projects use brings the package's files, so that it can be installed alone.
function(aligned_install_package component)
  install(FILES "${PROJECT_BINARY_DIR}/alignedConfig.cmake" "${PROJECT_BINARY_DIR}/alignedConfigVersion.cmake"
          DESTINATION "${package_dir}" COMPONENT ${component})
endfunction()

# The page is made from the program's --help, so the two cannot differ.
function(aligned_install_man_page program component summary)
  find_program(ALIGNED_HELP2MAN help2man)
  if(NOT ALIGNED_HELP2MAN OR CMAKE_CROSSCOMPILING)
    message(STATUS "No man page for ${program}: it takes help2man and a native build")
    return()
  endif()
  set(page "${PROJECT_BINARY_DIR}/${program}.1")
  add_custom_command(OUTPUT "${page}" DEPENDS ${program} VERBATIM
    COMMAND "${ALIGNED_HELP2MAN}" --no-info "--name=${summary}" "--source=aligned ${PROJECT_VERSION}"
            "--version-string=${PROJECT_VERSION}" "--output=${page}" "$<TARGET_FILE:${program}>")
  add_custom_target(${program}-man ALL DEPENDS "${page}")
  install(FILES "${page}" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1" COMPONENT ${component})
endfunction()

if(ALIGNED_BUILD_HEADERS)
  install(DIRECTORY include/aligned TYPE INCLUDE COMPONENT headers)
  install(TARGETS aligned EXPORT alignedTargets)
  install(EXPORT alignedTargets NAMESPACE aligned:: DESTINATION "${package_dir}" COMPONENT headers)
  aligned_install_package(headers)
endif()
if(TARGET coalesce-report)
  aligned_install_man_page(coalesce-report profiler "find the global memory accesses that waste a GPU's bandwidth")
endif()
if(TARGET aligned-check)
  aligned_install_man_page(aligned-check check "find struct layouts on which host, device and MSVC disagree")
  aligned_install_package(check)
endif()
if(PROJECT_IS_TOP_LEVEL)
  install(DIRECTORY docs TYPE DOC COMPONENT docs OPTIONAL)
  install(FILES README.md TYPE DOC COMPONENT docs OPTIONAL)
endif()
