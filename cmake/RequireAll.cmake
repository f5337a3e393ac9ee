# A part whose dependencies are missing is normally left out, and its tests with it. With ALIGNED_REQUIRE_ALL,
# that is an error.

function(aligned_require what)
  if(NOT (${ARGN}))
    message(SEND_ERROR "ALIGNED_REQUIRE_ALL is on, and the build lacks ${what}")
  endif()
endfunction()

aligned_require("a CUDA compiler that compiles a test program with this host compiler" ALIGNED_HAVE_CUDA)
if(ALIGNED_BUILD_CHECK)
  aligned_require("aligned-check, which needs Clang's libraries (19 or later), CLI11, fmt, pugixml and nlohmann/json" TARGET aligned-check)
endif()
if(ALIGNED_BUILD_PROFILER)
  aligned_require("the GPU engines, which need CUPTI and the Sanitizer API of CUDA 12.6 Update 2 or later"
    TARGET coalesce_collectors AND ALIGNED_SANITIZER_INCLUDE)
endif()
if(ALIGNED_BUILD_TESTS)
  aligned_require("cuobjdump and nvdisasm" ALIGNED_CUOBJDUMP AND ALIGNED_NVDISASM)
endif()
if(ALIGNED_BUILD_TESTS AND ALIGNED_BUILD_HEADERS)
  aligned_require("clang++ and mingw-w64's headers" ALIGNED_TEST_CLANG AND ALIGNED_TEST_MINGW_HEADERS)
endif()
