# Programs and fatbins for the tests to read. They name their architectures, since no GPU has to run them.
set(built "${CMAKE_CURRENT_BINARY_DIR}/inputs")
file(MAKE_DIRECTORY "${built}")

# compile_input(OUTPUT "SOURCE;..." NVCC_FLAG...)
function(compile_input output sources)
  list(TRANSFORM sources PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/inputs/")
  add_custom_command(OUTPUT "${built}/${output}" DEPENDS ${sources} VERBATIM
    COMMAND "${CMAKE_CUDA_COMPILER}" "$<$<BOOL:${CMAKE_CUDA_HOST_COMPILER}>:-ccbin=${CMAKE_CUDA_HOST_COMPILER}>"
            ${ARGN} ${sources} -o "${built}/${output}" COMMAND_EXPAND_LISTS)
  set(inputs ${inputs} "${built}/${output}" PARENT_SCOPE)
endfunction()

# archive_input(OUTPUT OBJECT...)
function(archive_input output)
  list(TRANSFORM ARGN PREPEND "${built}/" OUTPUT_VARIABLE objects)
  add_custom_command(OUTPUT "${built}/${output}" DEPENDS ${objects} VERBATIM
    COMMAND "${CMAKE_AR}" rc "${built}/${output}" ${objects})
  set(inputs ${inputs} "${built}/${output}" PARENT_SCOPE)
endfunction()

compile_input(patterns ../../inputs/patterns.cu -O2 -arch=sm_90 -lineinfo)
foreach(cases beyond_sectors space_cases)
  compile_input(${cases}.fatbin ../../inputs/${cases}.cu -fatbin -arch=sm_90 -lineinfo -std=c++17
    -I "${PROJECT_SOURCE_DIR}/include")
endforeach()
foreach(mode none speed balance size default)
  compile_input(${mode}.fatbin tiny.cu -fatbin -arch=sm_80 -compress-mode=${mode} -Xfatbin=-compress-all)
endforeach()
compile_input(compute_80.fatbin tiny.cu -fatbin -arch=compute_80)
compile_input(sm_90a.fatbin tiny.cu -fatbin -gencode=arch=compute_90a,code=sm_90a)
compile_input(sm_90a.cubin tiny.cu -cubin -arch=sm_90a)
compile_input(family.fatbin tiny.cu -fatbin -gencode=arch=compute_100f,code=[sm_100f,compute_100f])
compile_input(invalid.fatbin newer_than_target.cu -fatbin -arch=compute_75)
compile_input(sm_80.o tiny.cu -c -arch=sm_80)
compile_input(sm_80_only.o widths.cu -c -gencode=arch=compute_80,code=sm_80)
compile_input(tiny_debug.o tiny.cu -c -g -arch=sm_80)
compile_input(pairs.o pairs.cu -c -g -arch=sm_80)
compile_input(pairs_compressed.o pairs.cu -c -g -arch=sm_80 -Xcompiler=-gz)
compile_input(lto.o tiny.cu -dc -gencode=arch=compute_80,code=lto_80)
compile_input(rdc.so "caller.cu;callee.cu" -shared -Xcompiler=-fPIC -rdc=true -arch=sm_80)
compile_input(rdc_debug.so "caller.cu;callee.cu" -shared -Xcompiler=-fPIC -rdc=true -arch=sm_80 -G)
compile_input(loops.fatbin loops.cu -fatbin -arch=sm_100)
compile_input(widths.ptx widths.cu -ptx -arch=compute_90)
compile_input(widths.fatbin widths.cu -fatbin
  -gencode=arch=compute_75,code=[sm_75,sm_80,sm_86,sm_89] -gencode=arch=compute_90,code=[sm_90,compute_90]
  -gencode=arch=compute_100,code=[sm_100,sm_110,sm_120])
compile_input(four_gpus.o pairs.cu -c -gencode=arch=compute_80,code=[sm_80,sm_89,sm_90,sm_100])
compile_input(sm_75_only.o tiny.cu -c -gencode=arch=compute_75,code=sm_75)
compile_input(no_kernels.cubin no_kernels.cu -cubin -arch=sm_75)
compile_input(compute_90a.fatbin tiny.cu -fatbin -gencode=arch=compute_90a,code=compute_90a)

archive_input(lost_ptx.a four_gpus.o sm_80_only.o)
archive_input(versions.a four_gpus.o sm_75_only.o)
archive_input(tiny.a sm_80.o sm_80_only.o)
archive_input(pairs.a sm_80_only.o tiny_debug.o pairs.o)
add_custom_target(model_test_inputs DEPENDS ${inputs})
