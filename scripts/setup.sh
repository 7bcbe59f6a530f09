#!/usr/bin/env bash
# Installs the Debian packages of the named groups (build, wheel, unit, test, services, pages, sanitize, lint) that are missing.
set -euo pipefail

declare -A groups=(
  [build]="g++ make cmake ninja-build ccache pkg-config python3 python3-pip python3-venv git curl ca-certificates
    libcli11-dev libexpected-dev libfmt-dev liblz4-dev libre2-dev libssl-dev libtomlplusplus-dev libzstd-dev
    nlohmann-json3-dev libjs-dygraphs libsqlite3-dev libutf8proc-dev zlib1g-dev"
  [wheel]="binutils make ninja-build pkg-config python3 python3-venv ca-certificates"
  [unit]="libgtest-dev libgmock-dev librapidcheck-dev python3-pytest"
  [test]="python3-numpy python3-jsonschema bubblewrap iproute2 libvulkan1 mesa-vulkan-drivers groff-base zsh"
  [services]="openssh-client openssh-server slurmctld slurmd slurm-client munge qemu-user libc6-arm64-cross
    libstdc++6-arm64-cross tcsh fish"
  [pages]="chromium chromium-driver python3-selenium"
  [sanitize]="clang-19 libclang-rt-19-dev"
  [lint]="clang-19 clang-format-19 clang-tidy-19 shellcheck eslint node-chalk node-strip-ansi node-text-table
    node-typescript mypy python3-venv"
)

wanted=()
for group in "$@"; do
  read -r -d '' -a packages <<<"${groups[$group]}" || true
  wanted+=("${packages[@]}")
done

if ! command -v dpkg-query >/dev/null; then
  echo "Not a Debian system, so nothing is installed. This needs the equivalents of: ${wanted[*]}" >&2
  exit 0
fi

missing=()
for package in "${wanted[@]}"; do
  if ! dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed; then
    missing+=("$package")
  fi
done
((${#missing[@]} > 0)) || exit 0

as_root=()
if ((EUID != 0)); then
  if command -v sudo >/dev/null && { sudo -n true 2>/dev/null || { [[ -t 0 ]] && sudo -v; }; }; then
    as_root=(sudo)
  else
    echo "Some packages are missing. Have this run as root, and then try again:" >&2
    echo "  apt-get update && apt-get install --no-install-recommends ${missing[*]}" >&2
    exit 1
  fi
fi

echo "Installing Debian packages: ${missing[*]}" >&2
# The tests start their own servers, on loopback. Debian would start these at once and at every boot, on every address.
if [[ -d /run/systemd/system ]]; then
  for package in "${missing[@]}"; do
    if [[ $package =~ ^(openssh-server|slurmctld|slurmd|munge)$ ]]; then
      echo "Masking the system service of $package" >&2
      "${as_root[@]}" systemctl mask "${package/openssh-server/ssh}.service"
    fi
  done
fi
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
