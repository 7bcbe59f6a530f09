#!/usr/bin/env bash
# Usage: install-wheel.sh WHEEL DIR
# Puts the program of WHEEL, which is a file, a URL or a requirement, into DIR.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
python3 -m pip install --quiet --disable-pip-version-check --no-deps --only-binary=:all: --target "$work" -- "$1"
install -D "$work/bin/paceline" "$2/paceline"
