# Part of ./dev: compilers and libraries, from Debian's or Ubuntu's packages where it may install those, and
# otherwise from conda-forge.

# In a|b, the first that this system offers is taken.
declare -A debian_packages=(
  [profiler]="g++ cmake ninja-build libcli11-dev libfmt-dev nlohmann-json3-dev libdw-dev libelf-dev libbz2-dev
    liblzma-dev libzstd-dev liblz4-dev zlib1g-dev"
  [check]="clang-19 libclang-19-dev libclang-cpp19-dev llvm-19-dev libclang-rt-19-dev mingw-w64-common libpugixml-dev"
  [suite]="libgtest-dev libgmock-dev librapidcheck-dev libboost1.81-dev|libboost-dev git python3 python3-hatchling
    python3-pip file dpkg-dev help2man cmark-gfm openmpi-bin time chromium|chromium-browser"
  [windows]="cmake ninja-build g++-mingw-w64-i686-posix g++-mingw-w64-x86-64-posix googletest
    libboost1.81-dev|libboost-dev libc6-i386 libunwind8"
  [checker_for_windows]="llvm-19-dev libclang-19-dev libcli11-dev libfmt-dev libpugixml-dev nlohmann-json3-dev libgmock-dev"
  [lint]="git clang-format-22 clang-tidy-22 mypy"
)

# CUDA 12.6 takes no GCC newer than 13. The sysroot decides the oldest glibc that the programs run on.
conda_platform=linux-64
[[ $(uname -m) == aarch64 ]] && conda_platform=linux-aarch64
declare -A conda_packages=(
  [profiler]="gxx=13 binutils sysroot_$conda_platform=2.28 cmake ninja cli11 fmt=10 nlohmann_json elfutils bzip2 xz
    zstd lz4-c zlib"
  [check]="clangdev=19 llvmdev=19 mingw-w64-ucrt-x86_64-headers-git pugixml"
  [suite]="gtest gmock rapidcheck libboost-headers git python hatchling pip help2man time"
  [lint]="clang-tools=22 mypy"
  [archive]="help2man patchelf"
  [wheel]="python hatchling libboost-headers"
)
conda_tools=$PWD/.deps/tools
conda_mingw=$conda_tools/x86_64-w64-mingw32/sysroot/usr/include

# from_conda_forge PREFIX PACKAGE... returns 1 if there is no program to install them with.
from_conda_forge() {
  local prefix=$1 manager action=create package missing=()
  shift
  for package; do grep -qsFx "$package" "$prefix/asked-for" || missing+=("$package"); done
  ((${#missing[@]})) || return 0
  [[ -d $prefix/conda-meta ]] && action=install
  for manager in "${MAMBA_EXE:-micromamba}" mamba conda; do
    has "$manager" || continue
    echo "dev: installing ${missing[*]} into $prefix" >&2
    "$manager" "$action" -y -q -p "$prefix" --override-channels -c conda-forge "$@" >&2 ||
      fail "$manager could not install them; to see why: $manager $action -p $prefix -c conda-forge $*"
    printf '%s\n' "${missing[@]}" >>"$prefix/asked-for"
    return
  done
  return 1
}

use_conda_forge() {
  local group packages=""
  # The linter's Clang is newer than the checker's, and an environment holds only one.
  if [[ $1 == lint ]]; then
    from_conda_forge "$PWD/.deps/lint" ${conda_packages[lint]} && PATH=$PATH:$PWD/.deps/lint/bin
    return
  fi
  for group; do packages+=" ${conda_packages[$group]}"; done
  from_conda_forge "$conda_tools" $packages || return
  export PATH=$conda_tools/bin:$PATH CMAKE_PREFIX_PATH=$conda_tools
  export CC=$conda_tools/bin/gcc CXX=$conda_tools/bin/g++ CUDAHOSTCXX=$conda_tools/bin/g++
}

is_installed() { [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }
is_offered() { apt-cache policy "$1" | grep 'Candidate: [0-9]' >/dev/null; }
may_use_sudo() { has sudo && { sudo -n true 2>/dev/null || [[ " $(id -Gn) " == *" sudo "* ]]; }; }
may_use_apt() { has apt-get && { (($(id -u) == 0)) || may_use_sudo; }; }

# Prints the choices of which the system has nothing.
missing_from_debian() {
  local group choice name
  for group; do
    for choice in ${debian_packages[$group]}; do
      for name in ${choice//|/ }; do is_installed "$name" && continue 2; done
      echo "$choice"
    done
  done
}

install_from_debian() {
  local choice name wanted=() as_root=()
  (($(id -u) == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  for choice; do
    for name in ${choice//|/ }; do is_offered "$name" && wanted+=("$name") && continue 2; done
    echo "dev: this system offers no $choice" >&2
  done
  ((${#wanted[@]})) || return 0
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${wanted[@]}"
}

# install_packages GROUP...
install_packages() {
  local missing
  mapfile -t missing < <(missing_from_debian "$@")
  ((${#missing[@]})) || return 0
  if may_use_apt; then
    install_from_debian "${missing[@]}"
    # Ubuntu 24.04 has no Clang 22.
    [[ $1 != lint ]] || has clang-tidy-22 || use_conda_forge lint || fail "install micromamba, or clang-tidy-22"
  elif ! use_conda_forge "$@"; then
    has apt-get && fail "install micromamba, which needs no root, or as root: ${missing[*]}"
    echo "dev: install micromamba, or the equivalents of these if the build asks: ${missing[*]}" >&2
  fi
}
