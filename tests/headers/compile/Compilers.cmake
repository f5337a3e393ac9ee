# The command lines that the compile tests use, as lists. One that this machine cannot offer is left unset.

set(includes "-I${PROJECT_SOURCE_DIR}/include")
get_target_property(boost_include Boost::headers INTERFACE_INCLUDE_DIRECTORIES)
if(NOT boost_include IN_LIST CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES)
  list(APPEND includes -isystem "${boost_include}")
endif()
set(warnings -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror)

set(cxx11 "${CMAKE_CXX_COMPILER}" -std=c++11 ${warnings} ${includes})
set(cxx17 "${CMAKE_CXX_COMPILER}" -std=c++17 ${warnings} ${includes})

if(ALIGNED_HAVE_CUDA)
  list(TRANSFORM CUDAToolkit_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE runtime_includes)
  set(with_cuda_headers ${runtime_includes} -DHAVE_CUDA_HEADERS)
  # As in PyTorch's builds.
  set(no_half_conversions -D__CUDA_NO_HALF_CONVERSIONS__ -D__CUDA_NO_BFLOAT16_CONVERSIONS__)
  set(cxx17_with_runtime ${cxx17} ${runtime_includes} ${no_half_conversions})
  set(nvcc "${CMAKE_CUDA_COMPILER}" -std=c++17 --Werror=all-warnings -Xcompiler=-Wall,-Wextra ${includes})
  if(CMAKE_CUDA_HOST_COMPILER)
    list(APPEND nvcc -ccbin "${CMAKE_CUDA_HOST_COMPILER}")
  endif()
endif()

find_program(ALIGNED_TEST_CLANG NAMES clang++-19 clang++)
find_path(ALIGNED_TEST_MINGW_HEADERS _mingw.h
  PATHS /usr/share/mingw-w64/include "$ENV{CMAKE_PREFIX_PATH}/x86_64-w64-mingw32/sysroot/usr/include" NO_DEFAULT_PATH)
if(ALIGNED_TEST_CLANG)
  set(clang "${ALIGNED_TEST_CLANG}" -fsyntax-only ${warnings} ${includes})
endif()

# Microsoft's layout rules, over headers that Linux has.
set(libstdcxx ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
list(FILTER libstdcxx INCLUDE REGEX "/c\\+\\+/[0-9]")
if(clang AND libstdcxx AND ALIGNED_TEST_MINGW_HEADERS)
  list(TRANSFORM libstdcxx PREPEND -isystem)
  execute_process(COMMAND "${ALIGNED_TEST_CLANG}" -print-resource-dir OUTPUT_VARIABLE clang_resources
    OUTPUT_STRIP_TRAILING_WHITESPACE)
  set(clang_for_windows ${clang} -std=c++17 -fgnuc-version=12 -fno-ms-compatibility -fno-delayed-template-parsing
    -Wno-keyword-macro -D__declspec=__declspec -D__MINGW32__ -D__MSVCRT__ -nostdinc
    "-isystem${CMAKE_CURRENT_LIST_DIR}/windows" ${libstdcxx} "-isystem${clang_resources}/include"
    "-isystem${ALIGNED_TEST_MINGW_HEADERS}" -idirafter "${boost_include}")
endif()
