# Language level, output folders and warnings for everything this project compiles.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
# Each translation unit instantiates the same templates again, so a unity build has one for its whole target.
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_COMPILE_WARNING_AS_ERROR ${ALIGNED_WARNINGS_AS_ERRORS})
if(MSVC)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:/W4>")
else()
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wno-missing-field-initializers>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra>")
endif()

if(ALIGNED_QUICK_BUILD AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # GCC otherwise spends a tenth of its time collecting garbage, from 128 MiB on.
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:--param=ggc-min-heapsize=1048576>")
endif()

set(ALIGNED_SANITIZE "" CACHE STRING "Sanitizers for host code, such as address,undefined or thread")
if(ALIGNED_SANITIZE)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-fsanitize=${ALIGNED_SANITIZE};-fno-sanitize-recover=all>")
  add_link_options("$<$<LINK_LANGUAGE:CXX>:-fsanitize=${ALIGNED_SANITIZE}>")
endif()
