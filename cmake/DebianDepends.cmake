# Read by cpack. CPACK_DEBIAN_PACKAGE_SHLIBDEPS would also take in the collectors, and so demand a driver and a
# toolkit from dpkg; they are found at run time, and the model needs neither.

if(NOT CPACK_GENERATOR STREQUAL "DEB" OR NOT CPACK_ALIGNED_PROGRAMS)
  return()
endif()

set(folder "${CPACK_PACKAGE_DIRECTORY}/_CPack_Packages/depends")
file(WRITE "${folder}/debian/control" "")
execute_process(COMMAND "${CPACK_ALIGNED_SHLIBDEPS}" --ignore-missing-info -O ${CPACK_ALIGNED_PROGRAMS}
  WORKING_DIRECTORY "${folder}" RESULT_VARIABLE failed
  OUTPUT_VARIABLE depends OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_VARIABLE complaints)
if(failed)
  message(FATAL_ERROR "dpkg-shlibdeps failed: ${complaints}")
endif()
string(REPLACE "shlibs:Depends=" "" CPACK_DEBIAN_PACKAGE_DEPENDS "${depends}")

# aligned-check also reads Clang's own headers.
if(depends MATCHES "libclang-cpp([0-9]+)")
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libclang-common-${CMAKE_MATCH_1}-dev")
endif()
