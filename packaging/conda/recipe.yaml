# rattler-build build --recipe packaging/conda --channel conda-forge
package:
  name: aligned
  version: 0.2.0

source:
  path: ../..

build:
  number: 0
  skip: not linux
  script:
    - export NVCC_PREPEND_FLAGS=-ccbin=${CXX}
    # The toolkit is among the build tools, where conda's own settings do not let CMake look.
    - cmake -G Ninja -B build-conda ${CMAKE_ARGS} "-DCMAKE_FIND_ROOT_PATH=${PREFIX};${CONDA_BUILD_SYSROOT};${BUILD_PREFIX}"
      -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS_RELEASE=-DNDEBUG
      -DALIGNED_BUILD_TESTS=OFF -DALIGNED_BUILD_EXAMPLES=OFF -DALIGNED_REQUIRE_ALL=ON -DCMAKE_CXX_STANDARD_LIBRARIES=-liconv
    - cmake --build build-conda --parallel ${CPU_COUNT}
    - cmake --install build-conda --strip
    - ln -s ../../x86_64-w64-mingw32/sysroot/usr/include ${PREFIX}/share/aligned/mingw

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ compiler('cxx') }}
    - ${{ stdlib('c') }}
    - cmake
    - ninja
    - help2man
    # NVIDIA's libraries are loaded at run time, so the package depends on none.
    - cuda-version 12.9.*
    - cuda-nvcc-tools
    - cuda-nvcc-impl
    - cuda-cudart-dev
    - cuda-driver-dev
    - cuda-cupti-dev
    - cuda-nvtx-dev
    - cuda-profiler-api
    - cuda-sanitizer-api
  host:
    - bzip2
    - clangdev 19.*
    - cli11
    - elfutils
    - fmt 10.*
    - libiconv
    - llvmdev 19.*
    - lz4-c
    - mingw-w64-ucrt-x86_64-headers-git
    - nlohmann_json
    - pugixml
    - xz
    - zlib
    - zstd
  run:
    - clang-19
    - libboost-headers
    - libclang-cpp19.1
    - libllvm19
    - mingw-w64-ucrt-x86_64-headers-git
  ignore_run_exports:
    by_name: [cuda-version, cuda-cudart, cuda-cupti, elfutils]

tests:
  - script:
      - coalesce-report --engine model --block 128 --arg 2=2 tests/product/inputs/copy.ptx 2>&1 | grep 50%
      - aligned-check --version
      - test -f ${PREFIX}/include/aligned/complex.hpp
    files:
      source: [tests/product/inputs/copy.ptx]

about:
  summary: Headers, a profiler and a checker for structs that meet GPU memory
