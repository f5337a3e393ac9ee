# Enables CUDA where there is a toolkit, sets ALIGNED_HAVE_CUDA, and picks the architectures: the user's
# (CMAKE_CUDA_ARCHITECTURES or CUDAARCHS), else this machine's GPUs, else the compiler's default.

include(CheckLanguage)
if(NOT CMAKE_CUDA_COMPILER)
  unset(CMAKE_CUDA_COMPILER CACHE)  # An earlier failure would be remembered for ever.
endif()
check_language(CUDA)
if(NOT CMAKE_CUDA_COMPILER)
  set(ALIGNED_HAVE_CUDA OFF)
  message(STATUS "No CUDA compiler: GPU code is left out")
  return()
endif()
set(ALIGNED_HAVE_CUDA ON)

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  # Not `native`, which leaves out the PTX that the model reads.
  include(PresentArchitectures)
  aligned_present_architectures("${CMAKE_CUDA_COMPILER}" capabilities)
  if(capabilities)
    set(CMAKE_CUDA_ARCHITECTURES "${capabilities}" CACHE STRING "CUDA architectures")
  endif()
endif()

enable_language(CUDA)
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CUDA_STANDARD_REQUIRED ON)
find_package(CUDAToolkit REQUIRED)
cmake_path(GET CUDAToolkit_BIN_DIR PARENT_PATH toolkit)
set(ALIGNED_CUDA_ROOT "${toolkit}" CACHE INTERNAL "Read by the linter")

# Where ./dev puts the pieces that a partial toolkit lacks.
set(ALIGNED_CUDA_TOOLS "${PROJECT_SOURCE_DIR}/.deps/cuda-tools" CACHE PATH
    "Prefix with the Sanitizer API, nvdisasm and cuobjdump, if the toolkit has none")
# In a conda environment, the tools are beside nvcc and not in what CMake takes for the toolkit's folder.
cmake_path(GET CMAKE_CUDA_COMPILER PARENT_PATH beside_nvcc)
set(ALIGNED_CUDA_TOOL_DIRS "${CUDAToolkit_BIN_DIR}" "${beside_nvcc}" "${ALIGNED_CUDA_TOOLS}/bin")
find_program(ALIGNED_CUOBJDUMP cuobjdump HINTS ${ALIGNED_CUDA_TOOL_DIRS})
find_program(ALIGNED_NVDISASM nvdisasm HINTS ${ALIGNED_CUDA_TOOL_DIRS})

# NVRTC, for the header library's tests and benchmark.
file(GLOB fetched_nvrtc "${PROJECT_SOURCE_DIR}/.deps/nvrtc/targets/*")
find_path(ALIGNED_NVRTC_HEADER nvrtc.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ${fetched_nvrtc} PATH_SUFFIXES include)
find_library(ALIGNED_NVRTC nvrtc HINTS "${CUDAToolkit_LIBRARY_DIR}" ${fetched_nvrtc} PATH_SUFFIXES lib)
if(ALIGNED_NVRTC AND ALIGNED_NVRTC_HEADER)
  list(GET CUDAToolkit_INCLUDE_DIRS 0 cuda_include_dir)
  add_library(aligned_nvrtc INTERFACE)
  target_include_directories(aligned_nvrtc SYSTEM INTERFACE "${ALIGNED_NVRTC_HEADER}")
  target_link_libraries(aligned_nvrtc INTERFACE "${ALIGNED_NVRTC}")
  target_compile_definitions(aligned_nvrtc INTERFACE
    ALIGNED_SOURCE_DIR="${PROJECT_SOURCE_DIR}" ALIGNED_CUDA_INCLUDE_DIR="${cuda_include_dir}")
endif()
