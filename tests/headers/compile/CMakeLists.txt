# Tests that run a compiler. They use GCC's command line.
if(MSVC)
  return()
endif()

include(Compilers.cmake)
set(here "${CMAKE_CURRENT_SOURCE_DIR}")

function(add_compile_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "COMMAND")
  add_test(NAME Compile.${name} COMMAND ${arg_COMMAND})
  set_tests_properties(Compile.${name} PROPERTIES LABELS host)
endfunction()

function(add_skipped_test name reason)
  add_compile_test(${name} COMMAND "${CMAKE_COMMAND}" -E echo "Skipped: ${reason}")
  set_tests_properties(Compile.${name} PROPERTIES SKIP_REGULAR_EXPRESSION "Skipped")
endfunction()

# Runs a script with `variable` set to the command in the list named `compiler`.
function(add_script_test name script variable compiler)
  list(JOIN ${compiler} "$<SEMICOLON>" command)
  add_compile_test(${name} COMMAND "${CMAKE_COMMAND}" "-D${variable}=${command}" ${ARGN} -P "${here}/${script}")
endfunction()

function(add_headers_alone name compiler suffix linker)
  list(JOIN ARGN "," headers)
  add_script_test(HeadersAlone.${name} check_headers_alone.cmake COMPILE ${compiler}
    -DLINK=${linker} -DHEADERS=${headers} -DNAME=${name} -DSUFFIX=${suffix})
endfunction()

function(add_program_test name source compiler)
  add_script_test(${name} check_program.cmake COMPILE ${compiler} "-DSOURCE=${here}/${source}" -DPROGRAM=./${name} ${ARGN})
endfunction()

function(add_failure_test name message)
  add_compile_test(${name} COMMAND ${ARGN} -o ${name}.o)
  set_tests_properties(Compile.${name} PROPERTIES PASS_REGULAR_EXPRESSION "(error|fatal)[^\n]*${message}")
endfunction()

# One test for the file as it stands, and one for each of its mistakes.
function(add_rejections name file)
  add_compile_test(${name}.TwinsCompile COMMAND ${ARGN} "${here}/${file}" -o ${name}.o)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
  file(STRINGS "${file}" mistakes REGEX "^#.*MISTAKE_")
  foreach(line IN LISTS mistakes)
    if(NOT line MATCHES "MISTAKE_([a-z_]+).*// error: (.+)")
      message(FATAL_ERROR "${file} gives no message for: ${line}")
    endif()
    add_failure_test(${name}.${CMAKE_MATCH_1} "${CMAKE_MATCH_2}" ${ARGN} -DMISTAKE_${CMAKE_MATCH_1} "${here}/${file}")
  endforeach()
endfunction()

file(GLOB plain_headers CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/include/aligned"
  "${PROJECT_SOURCE_DIR}/include/aligned/*.hpp")
list(TRANSFORM plain_headers REPLACE "\\.hpp$" "")
set(cxx11_headers align c2719 complex complex_struct complex_view overlap param pointer_cast shared_tile soa_ptr
  tensor_map transposed_ptr uninitialized_array with_alignment)
set(runtime_headers complex_half cu_complex cuda_error device_array pinned_allocator prefetch)
set(cuda_headers block_sums elementwise warp_access warp_atomic)
list(REMOVE_ITEM plain_headers ${cxx11_headers} ${runtime_headers} ${cuda_headers})

add_headers_alone(Cxx11 cxx11 cpp "${CMAKE_CXX_COMPILER}" ${cxx11_headers})
add_headers_alone(Cxx17 cxx17 cpp "${CMAKE_CXX_COMPILER}" ${plain_headers})
add_script_test(NoComplexByValue check_parameters.cmake COMPILE cxx11 "-DNM=${CMAKE_NM}")
add_compile_test(Layouts.Host COMMAND ${cxx17} -fsyntax-only "${here}/pinned_layouts.cpp")
add_compile_test(Layouts.UnderUbsan COMMAND ${cxx17} -fsanitize=undefined -fsyntax-only "${here}/pinned_layouts.cpp")
add_compile_test(CHeader.C COMMAND "${CMAKE_CXX_COMPILER}" -x c -std=c89 ${warnings} ${includes} -fsyntax-only
  "${here}/c_header.c")
add_compile_test(CHeader.Cxx COMMAND ${cxx11} -x c++ -fsyntax-only "${here}/c_header.c")
set(optimising ${cxx17} -O2 ${with_cuda_headers})
add_program_test(Views views.cpp optimising)
add_rejections(Rejected rejected.cpp ${cxx17} -c -include rejected_includes.hpp)

# Reading the headers is most of each rejection's time.
file(STRINGS rejected.cpp rejected_includes REGEX "^#include")
list(JOIN rejected_includes "\n" rejected_includes)
file(CONFIGURE OUTPUT rejected_includes.hpp CONTENT "${rejected_includes}\n")
get_property(rejections DIRECTORY PROPERTY TESTS)
list(FILTER rejections INCLUDE REGEX "^Compile\\.Rejected\\.")
add_compile_test(PrecompileHeaders COMMAND ${cxx17} -x c++-header rejected_includes.hpp)
set_tests_properties(Compile.PrecompileHeaders PROPERTIES FIXTURES_SETUP precompiled_headers)
set_tests_properties(${rejections} PROPERTIES FIXTURES_REQUIRED precompiled_headers)

set_tests_properties(Compile.Rejected.soa_of_string PROPERTIES
  FAIL_REGULAR_EXPRESSION "error[^\n]*ALIGNED_(FIELDS|BYTE_COPYABLE)")

if(clang)
  add_compile_test(Clang.Cxx11 COMMAND ${clang} -std=c++11 "${here}/every_function.cpp")
  add_compile_test(Clang.Twins COMMAND ${clang} -std=c++17 -Wno-unused-const-variable "${here}/rejected.cpp")
  set(optimising_clang "${ALIGNED_TEST_CLANG}" -std=c++17 -O2 ${warnings} ${includes} ${with_cuda_headers})
  add_program_test(Clang.Views views.cpp optimising_clang)
endif()
if(clang_for_windows)
  add_compile_test(CHeader.Microsoft COMMAND ${clang} --target=i686-pc-windows-msvc -x c "${here}/c_header.c")
  add_compile_test(Layouts.Microsoft32 COMMAND ${clang_for_windows} --target=i686-pc-windows-msvc -D_X86_=1
    -DEXPECTED_POINTER_SIZE=4 "${here}/pinned_layouts.cpp")
  add_compile_test(Layouts.Microsoft64 COMMAND ${clang_for_windows} --target=x86_64-pc-windows-msvc -D__MINGW64__
    -DEXPECTED_POINTER_SIZE=8 "${here}/pinned_layouts.cpp")
else()
  add_skipped_test(Layouts.Microsoft "it needs Clang, and libstdc++'s and mingw-w64's headers")
endif()

if(NOT ALIGNED_HAVE_CUDA)
  return()
endif()

add_headers_alone(Runtime cxx17_with_runtime cpp "${CMAKE_CUDA_COMPILER}" ${runtime_headers})
# nvcc is slow to start, and NVRTC compiles each of these alone.
list(JOIN cuda_headers "+" together)
add_headers_alone(Cuda nvcc cu "${CMAKE_CUDA_COMPILER}" soa+${together})
add_compile_test(Idioms COMMAND ${nvcc} -ptx "${here}/idioms.cu" -o idioms.ptx)
add_compile_test(DebugBuild COMMAND ${nvcc} -G -cubin "${here}/debug_build.cu" -o debug_build.cubin)
add_compile_test(Layouts.Nvcc COMMAND ${nvcc} -x cu -c "${here}/pinned_layouts.cpp" -o pinned_layouts.o)
add_rejections(RejectedByNvcc rejected.cu ${nvcc} -c)
add_script_test(Manual check_manual.cmake NVCC nvcc "-DDOCS=${PROJECT_SOURCE_DIR}/docs")

if(clang_for_windows)
  add_compile_test(WindowsMacros COMMAND "${CMAKE_COMMAND}" "-DCLANG=${ALIGNED_TEST_CLANG}"
    "-DMINGW=${ALIGNED_TEST_MINGW_HEADERS}" -P "${here}/write_windows_macros.cmake")
  add_compile_test(LikeWindows COMMAND ${nvcc} -I. -cuda "${here}/like_windows.cu" -o like_windows.ii)
  add_failure_test(LikeWindows.NoticesStd "calling a __host__ function"
    ${nvcc} -ptx -DMISTAKE_std_in_device_code "${here}/like_windows.cu")
  set_tests_properties(Compile.WindowsMacros PROPERTIES FIXTURES_SETUP windows_macros)
  set_tests_properties(Compile.LikeWindows PROPERTIES FIXTURES_REQUIRED windows_macros)
else()
  add_skipped_test(LikeWindows "it needs Clang and mingw-w64's headers")
endif()

# The right build passes only if its compressed code was read, since the program says when it was not.
set(two_targets ${nvcc} -gencode=arch=compute_75,code=sm_75 -gencode=arch=compute_90,code=compute_90)
set(compressed ${two_targets} -Xfatbin=-compress-all)
set(differing ${two_targets} -DFIRST_TARGET_DIFFERS)
add_program_test(SeveralTargets.Agree several_targets.cu compressed "-DOUTPUT=reached main")
add_program_test(SeveralTargets.FirstDiffers several_targets.cu differing -DMUST_FAIL=ON
  "-DOUTPUT=aligned: Parameters has one layout on the host and another for compute_75.*__CUDA_ARCH__")

set(step 0)
foreach(message "compx takes more than one load" "conjugate takes a class aligned above 4 by value"
                "host_and_device_layouts_differ<compx>")
  math(EXPR step "${step} + 1")
  add_failure_test(C2719Example.Step${step} "${message}"
    ${nvcc} -c -DSTEP=${step} "${PROJECT_SOURCE_DIR}/examples/headers/c2719.cu")
endforeach()

if(ALIGNED_CUOBJDUMP)
  execute_process(COMMAND "${CMAKE_CUDA_COMPILER}" --list-gpu-code OUTPUT_VARIABLE known_architectures)
  foreach(architecture 75 90 100)
    if(known_architectures MATCHES "sm_${architecture}\n")
      add_script_test(Instructions.sm_${architecture} check_instructions.cmake NVCC nvcc
        "-DCUOBJDUMP=${ALIGNED_CUOBJDUMP}" -DARCH=${architecture})
    endif()
  endforeach()
else()
  add_skipped_test(Instructions "it needs cuobjdump")
endif()
