# Part of ./dev: the header library's host tests, built with mingw-w64 and run under Wine.

# fetch_wine BITS unpacks Debian's or Ubuntu's Wine into .deps/. Installing the 32-bit one would add an architecture
# to the system and upgrade many of its libraries, and a console program needs only libc.
fetch_wine() {
  local bits=$1 root=$PWD/.deps/wine$1 architecture=amd64 processor=x86_64 package options
  [[ -f $root/unpacked ]] && return
  ((bits == 64)) || architecture=i386 processor=i686
  echo "dev: unpacking Wine into $root" >&2
  mkdir -p "$root/apt/partial"
  options=(-qq -oAPT::Architecture{,s}=$architecture -oDir::{State::Lists,Cache}="$root/apt"
    -oDir::State::status=/dev/null -oAPT::Sandbox::User="$(id -un)")
  (cd "$root/apt" && apt-get "${options[@]}" update && apt-get "${options[@]}" download libwine "wine$bits" libz-mingw-w64) ||
    fail "apt-get could not download Wine for $architecture"
  for package in "$root"/apt/*.deb; do dpkg -x "$package" "$root"; done
  rm -r "$root/apt"
  # These two are left to the packages' scripts, which expect to be in /usr.
  ln -sf "wineserver$bits" "$root/usr/lib/wine/wineserver"
  cp "$root/usr/$processor-w64-mingw32/lib/zlib1.dll" "$root"/usr/lib/*/wine/"${processor/i686/i386}-windows"
  touch "$root/unpacked"
}

# test_under_wine BITS [CTEST_ARGUMENT...]
test_under_wine() {
  local bits=$1 folder=build-windows/$1 wine=$PWD/.deps/wine$1/usr/lib/wine processor=x86_64 loader=wine64 flags="" status=0
  shift
  # MSVC's 32-bit code computes with SSE2 too.
  ((bits == 64)) || processor=i686 loader=wine flags="-msse2 -mfpmath=sse"
  fetch_wine "$bits"
  cmake -S tests/headers/windows -B "$folder" -G Ninja --log-level=NOTICE -DCMAKE_SYSTEM_NAME=Windows \
    -DCMAKE_C_COMPILER="$processor-w64-mingw32-gcc-posix" -DCMAKE_CXX_COMPILER="$processor-w64-mingw32-g++-posix" \
    -DCMAKE_CXX_FLAGS="$flags -Wa,-mbig-obj" -DCMAKE_EXE_LINKER_FLAGS=-static -DBOOST_INCLUDE=/usr/include \
    -DCMAKE_CROSSCOMPILING_EMULATOR="$wine/$loader" >/dev/null
  cmake --build "$folder" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
  export WINEPREFIX=$PWD/$folder/prefix WINEDEBUG=-all WINEDLLOVERRIDES=mscoree,mshtml=
  ctest --test-dir "$folder" --output-on-failure --no-tests=error "$@" || status=$?
  "$wine/wineserver" --wait
  return $status
}
