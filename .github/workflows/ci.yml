name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    name: Linux, without a GPU
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      # ./dev takes the CUDA toolkit from conda-forge where there is no nvcc.
      - uses: mamba-org/setup-micromamba@v2
      - name: Build and test
        run: ./dev test
      - name: Check the headers and their examples
        run: |
          toolkit=$(sed -n 's/^ALIGNED_CUDA_ROOT:.*=//p' build/CMakeCache.txt)
          build/bin/aligned-check --cuda-path "$toolkit" -p build --warnings-as-errors --format sarif \
            examples/headers/*.cu | tee aligned-check.sarif
        shell: bash
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: aligned-check
          path: aligned-check.sarif
          if-no-files-found: ignore

  checks:
    name: ./dev ${{ matrix.command }}
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        command: [lint, asan, tsan, windows]
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: ./dev ${{ matrix.command }}

  archive:
    name: Portable archive and wheels
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: ./dev wheel
      - uses: actions/upload-artifact@v4
        with:
          name: archive
          path: |
            build-archive/aligned-*.tar.gz
            build-wheel/*.whl
          if-no-files-found: error

  windows:
    name: MSVC ${{ matrix.architecture }}, ${{ matrix.preprocessor }} preprocessor
    runs-on: windows-2022
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        architecture: [x86, x64]
        preprocessor: [traditional, conforming]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          repository: google/googletest
          ref: v1.15.2
          path: .deps/googletest
      - uses: mamba-org/setup-micromamba@v2
      - name: Install Boost, Ninja and nvcc
        run: >
          micromamba create -y -p .deps/tools --override-channels -c conda-forge
          libboost-headers ninja cuda-version=13.0 cuda-nvcc-tools cuda-nvcc-impl cuda-cudart-dev cuda-cccl
      # nvcc has no 32-bit target.
      - name: Build the headers' tests, and on x64 their device code
        shell: cmd
        run: |
          call "%ProgramFiles%\Microsoft Visual Studio\2022\Enterprise\VC\Auxiliary\Build\vcvarsall.bat" ${{ matrix.architecture }}
          set TOOLS=%CD%\.deps\tools\Library
          set PATH=%PATH%;%TOOLS%\bin
          set LIB=%LIB%;%TOOLS%\lib;%TOOLS%\lib\x64
          cmake -S tests/headers/windows -B build -G Ninja -DCMAKE_BUILD_TYPE=Release ^
            -DCMAKE_C_COMPILER=cl -DCMAKE_CXX_COMPILER=cl ^
            -DGOOGLETEST_SOURCE=%CD%\.deps\googletest -DBOOST_INCLUDE=%TOOLS%\include ^
            -DCONFORMING_PREPROCESSOR=${{ matrix.preprocessor == 'conforming' }} ^
            -DWITH_NVCC=${{ matrix.architecture == 'x64' }} && cmake --build build
      - name: Run them
        run: ctest --test-dir build --output-on-failure --no-tests=error
      - name: Require C2719 from a by-value alignas(128) parameter
        shell: bash
        run: |
          cmake -S tests/check/windows -B build-limits -A ${{ matrix.architecture == 'x86' && 'Win32' || 'x64' }}
          ctest --test-dir build-limits -C Release --output-on-failure --no-tests=error

  checker-on-windows:
    name: aligned-check on Windows
    runs-on: windows-2022
    timeout-minutes: 60
    defaults:
      run:
        shell: msys2 {0}
    steps:
      # The tests compare the bytes of files.
      - run: git config --global core.autocrlf false
        shell: pwsh
      - uses: actions/checkout@v4
      - uses: msys2/setup-msys2@v2
        with:
          msystem: UCRT64
          pacboy: gcc:p cmake:p ninja:p clang:p llvm:p cli11:p fmt:p pugixml:p nlohmann-json:p gtest:p python:p
      - name: Build
        run: |
          cmake -B build -G Ninja -DALIGNED_BUILD_{HEADERS,PROFILER,EXAMPLES}=OFF
          cmake --build build --target aligned-check check_tests
      # Here the Windows views read Visual Studio's own headers. The tests that need a CUDA toolkit skip.
      - name: Test
        run: ctest --test-dir build --tests-regex '^Check' --output-on-failure --no-tests=error

  action:
    name: The action
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: ./
        with:
          args: tests/check/inputs/visual_studio/Solver.sln
      - name: Require C2719 from the old toolset
        run: |
          aligned-check tests/check/inputs/visual_studio/Solver.sln --config Legacy >report.txt || true
          grep C2719 report.txt
