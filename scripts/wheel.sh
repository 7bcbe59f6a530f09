#!/usr/bin/env bash
# Builds the wheel for manylinux_2_28 into dist/. It needs Debian and micromamba.
#
# The compiler and glibc 2.28 come from conda-forge. That has no static SQLite or RE2, so the libraries are
# Debian 12's, which ask nothing of a newer glibc. All of it is unpacked below build/wheel, and nothing is installed.
set -euo pipefail
cd "$(dirname "$0")/.."

work=$PWD/build/wheel
tools=$work/tools
libraries=$work/libraries
venv=$work/venv
machine=$(uname -m)
packages=(libcli11-dev libexpected-dev libfmt-dev libfmt9 libjs-dygraphs liblz4-dev libre2-9 libre2-dev libsqlite3-dev
  libssl-dev libtomlplusplus-dev libtomlplusplus3 libutf8proc-dev libutf8proc2 libzstd-dev nlohmann-json3-dev
  zlib1g-dev)

install_compiler() {
  if ! command -v micromamba >/dev/null; then
    echo "The wheel's compiler comes from conda-forge. Install micromamba, and try again." >&2
    exit 1
  fi
  local platform=linux-${machine/x86_64/64}
  echo "Installing GCC and glibc 2.28 into build/wheel/tools" >&2
  micromamba create --yes --quiet --prefix "$tools" --override-channels --channel conda-forge \
    "gxx_impl_$platform=14" "sysroot_$platform=2.28"
  # Or the program would look for libraries in this folder, on every machine.
  sed -i 's/%{!static:-rpath [^}]*}//' "$tools"/lib/gcc/*/*/specs
}

# With package lists of its own, so that it works on any release of Debian, and without root.
unpack_libraries() {
  local mirror state=$work/apt
  # shellcheck disable=SC2016 # the variable is apt's
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -m1 '/debian/$') || {
    echo "The wheel's libraries are Debian's, and apt knows no mirror of Debian here. Build it on Debian." >&2
    exit 1
  }
  echo "Unpacking Debian 12's libraries into build/wheel/libraries" >&2
  rm -rf "$state"
  mkdir -p "$state/lists/partial" "$state/unpacked"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror bookworm main" >"$state/sources.list"
  local apt=(apt-get -qq -o "Dir::State=$state" -o Dir::State::status=/dev/null -o "Dir::Cache=$state"
    -o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=- -o "APT::Sandbox::User=$(id -un)")
  "${apt[@]}" update
  (cd "$state" && "${apt[@]}" download "${packages[@]}")
  for package in "$state"/*.deb; do
    dpkg-deb --extract "$package" "$state/unpacked"
  done
  mv "$state/unpacked" "$libraries"
}

compiler=$tools/bin/$machine-conda-linux-gnu-g++
[[ -x $compiler ]] || install_compiler
[[ -d $libraries ]] || unpack_libraries
if [[ ! -x $venv/bin/auditwheel ]]; then
  /usr/bin/python3 -m venv "$venv"
  "$venv/bin/pip" install --quiet --only-binary=:all: auditwheel patchelf
fi

rm -rf "$work/plain"
CXX=$compiler \
  CXXFLAGS="-isystem $libraries/usr/include/$machine-linux-gnu" \
  LDFLAGS="-static-libstdc++ -static-libgcc" \
  PKG_CONFIG_SYSROOT_DIR=$libraries PKG_CONFIG_LIBDIR=$libraries/usr/lib/$machine-linux-gnu/pkgconfig \
  "$venv/bin/pip" wheel . --wheel-dir "$work/plain" --config-settings "build-dir=$work/build" \
  --config-settings "cmake.define.CMAKE_PREFIX_PATH=$libraries/usr" \
  --config-settings "cmake.define.CMAKE_LIBRARY_ARCHITECTURE=$machine-linux-gnu" \
  --config-settings "cmake.define.DEBIAN_ROOT=$libraries"

# auditwheel would put a library that the program still needs into the wheel, with a Python script in front.
needed=$(readelf --dynamic "$work/build/paceline" | grep -E 'NEEDED|PATH')
if grep -Ev '\[(libc|libm|libdl|librt|libpthread|ld-linux[^.]*)\.so' <<<"$needed"; then
  echo "The program needs these libraries or folders, which are not glibc's." >&2
  exit 1
fi
PATH=$venv/bin:$PATH auditwheel repair --plat "manylinux_2_28_$machine" --only-plat --wheel-dir dist "$work"/plain/*.whl
