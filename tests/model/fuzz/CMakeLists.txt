option(ALIGNED_BUILD_FUZZERS "Link the libFuzzer targets; needs Clang and ALIGNED_SANITIZE=fuzzer-no-link,..." OFF)

# Without the option they are only compiled, which keeps them up to date.
foreach(name fatbin_fuzzer ptx_fuzzer)
  if(ALIGNED_BUILD_FUZZERS)
    add_executable(${name} ${name}.cpp)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${name} OBJECT ${name}.cpp)
  endif()
  target_link_libraries(${name} PRIVATE coalesce_model coalesce_targets)
endforeach()
