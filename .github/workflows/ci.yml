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
        command: [lint, asan, tsan]
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: ./dev ${{ matrix.command }}

  archive:
    name: Portable archive
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: ./dev archive
      - uses: actions/upload-artifact@v4
        with:
          name: archive
          path: build-archive/aligned-*.tar.gz
          if-no-files-found: error

  windows:
    name: MSVC ${{ matrix.triplet }}
    runs-on: windows-2022
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        include:
          - {platform: Win32, triplet: x86-windows}
          - {platform: x64, triplet: x64-windows}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - name: Install Boost and GoogleTest
        run: vcpkg install boost-pfr boost-preprocessor gtest --triplet ${{ matrix.triplet }}
      - name: Build the headers' tests
        run: |
          cmake -S tests/check/windows -B build -A ${{ matrix.platform }} \
            -DCMAKE_TOOLCHAIN_FILE="$VCPKG_INSTALLATION_ROOT/scripts/buildsystems/vcpkg.cmake"
          cmake --build build --config Release
      - name: Run them, and require C2719 from a by-value alignas(128) parameter
        run: ctest --test-dir build -C Release --output-on-failure --no-tests=error
