# Part of ./dev: a CUDA toolkit that this machine's driver can run. Debian's own is too old, so what is
# missing comes from conda-forge.

toolkit_releases=(13.1 13.0 12.9 12.8 12.6)
# Drivers for both CUDA 12 and 13 load what this release compiles.
archive_cuda=12.9

is_at_most() { printf '%s\n' "$1" "$2" | sort --version-sort --check=quiet; }

nvcc_release() { "$1" --version | sed -n 's/.*release \([0-9.]*\),.*/\1/p'; }

# Prints the newest CUDA that the driver and all the GPUs support, or nothing without a GPU.
newest_usable_cuda() {
  local newest oldest_gpu
  newest=$(nvidia-smi 2>/dev/null | sed -n 's/.*CUDA Version *: *\([0-9][0-9.]*\).*/\1/p')
  oldest_gpu=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | sort -V | sed -n 1p)
  # CUDA 13 dropped the GPUs before Turing.
  if [[ $newest && $oldest_gpu ]] && ! is_at_most 7.5 "$oldest_gpu" && is_at_most 13 "$newest"; then newest=12.9; fi
  echo "$newest"
}

# A driver also runs machine code from later toolkits of its major version, so the oldest serves those before it.
release_to_fetch() {
  local release
  for release in "${toolkit_releases[@]}"; do
    if [[ ! $1 ]] || is_at_most "$release" "$1"; then break; fi
  done
  echo "$release"
}

use_nvcc() {
  local toolkit release
  export CUDACXX=$1
  # It is asked where it is, since it may be a wrapper script.
  toolkit=$("$CUDACXX" --dryrun -E -x cu /dev/null 2>&1 | sed -n 's/^#\$ _HERE_=//p')/..
  PATH=$(dirname "$CUDACXX"):$PATH
  toolkit_in_use=$toolkit
  [[ -d $toolkit/compute-sanitizer && -x $toolkit/bin/cuobjdump || -x .deps/cuda-tools/bin/cuobjdump ]] && return
  release=$(nvcc_release "$CUDACXX")
  # In a subshell, since the rest can be built even if this fails.
  (from_conda_forge "$PWD/.deps/cuda-tools" {cuda-sanitizer-api,cuda-nvdisasm,cuda-cuobjdump}="${release/13.0/13.1}") ||
    echo "dev: without the toolkit's compute-sanitizer (or micromamba to fetch it) there is no address engine" >&2
}

fetch_toolkit() {
  # conda-forge has no Sanitizer API for 13.0, so use_nvcc takes that of 13.1.
  local tools=(cuda-sanitizer-api cuda-nvdisasm cuda-cuobjdump)
  [[ $1 == 13.0 ]] && tools=()
  fetched_toolkit=$PWD/.deps/cuda-$1
  from_conda_forge "$fetched_toolkit" "cuda-version=$1" cuda-nvcc-tools cuda-nvcc-impl cuda-cudart-dev cuda-driver-dev \
    cuda-cccl cuda-cupti-dev cuda-nvtx-dev cuda-profiler-api "${tools[@]}" ||
    fail "install the CUDA Toolkit $1, or micromamba so that this script can fetch it"
  use_nvcc "$fetched_toolkit/bin/nvcc"
}

install_toolkit() {
  local newest nvcc release
  newest=$(newest_usable_cuda) || true
  [[ ! $newest ]] || is_at_most 12 "$newest" ||
    echo "dev: this driver is for CUDA $newest; the GPU engines need one for CUDA 12 or later" >&2
  if nvcc=$(PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin command -v "${CUDACXX:-nvcc}"); then
    release=$(nvcc_release "$nvcc")
    if ! is_at_most "${toolkit_releases[-1]}" "$release"; then
      echo "dev: $nvcc is of CUDA $release, older than ${toolkit_releases[-1]}" >&2
    elif [[ $newest ]] && ! is_at_most "${release%.*}" "${newest%.*}"; then
      echo "dev: $nvcc is of CUDA $release, and this machine runs only up to CUDA $newest" >&2
    else
      use_nvcc "$nvcc"
      return
    fi
  fi
  fetch_toolkit "$(release_to_fetch "$newest")"
}

# The tests and examples use cuFFT, cuBLAS and NVRTC. They are large, so the demo does without.
install_math_libraries() {
  compgen -G "$toolkit_in_use/lib*/libnvrtc.so" >/dev/null || [[ -e .deps/nvrtc/lib/libnvrtc.so ]] ||
    from_conda_forge "$PWD/.deps/nvrtc" "cuda-nvrtc-dev=$(nvcc_release "$CUDACXX")" ||
    echo "dev: without the toolkit's NVRTC (or micromamba to fetch it) the headers are not tested with it" >&2
  [[ ! ${fetched_toolkit:-} ]] ||
    from_conda_forge "$fetched_toolkit" "cuda-version=${fetched_toolkit##*-}" libcufft-dev libcublas-dev
}
