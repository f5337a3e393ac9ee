# `cpack` in the build folder makes a .tar.gz, and a .deb where Debian's tools are.

set(CPACK_GENERATOR TGZ)
find_program(ALIGNED_DPKG_SHLIBDEPS dpkg-shlibdeps)
if(ALIGNED_DPKG_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()

set(CPACK_PACKAGE_VENDOR "The aligned project")
set(CPACK_PACKAGE_CONTACT "The aligned project" CACHE STRING "The maintainer that the .deb names")
set(CPACK_PACKAGE_DESCRIPTION "Headers for structs that load well on a GPU, a profiler of global memory
accesses (coalesce-report), and a checker of struct layouts (aligned-check).")
string(TOLOWER "aligned-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}" CPACK_PACKAGE_FILE_NAME)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS libboost-dev)
if(TARGET aligned-check)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS mingw-w64-common)
endif()

set(CPACK_ALIGNED_SHLIBDEPS "${ALIGNED_DPKG_SHLIBDEPS}")
foreach(program coalesce-report aligned-check)
  if(TARGET ${program})
    list(APPEND CPACK_ALIGNED_PROGRAMS "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${program}")
  endif()
endforeach()
set(CPACK_PROJECT_CONFIG_FILE "${CMAKE_CURRENT_LIST_DIR}/DebianDepends.cmake")

include(CPack)
