#!/usr/bin/env bash
# Runs every formatter and linter over the tracked files. With --fix, it only reformats them.
set -euo pipefail
cd "$(dirname "$0")/.."

files() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

ruff=build/lint-tools/bin/ruff
if [[ ! -x $ruff ]]; then
  echo "Installing ruff into build/lint-tools" >&2
  /usr/bin/python3 -m venv build/lint-tools
  build/lint-tools/bin/pip install --quiet --only-binary=:all: 'ruff==0.12.*'
fi

if [[ ${1:-} == --fix ]]; then
  files '*.cpp' '*.hpp' | xargs -0 clang-format-19 -i
  $ruff check --quiet --select I --fix .
  $ruff format --quiet .
  exit 0
fi

files '*.cpp' '*.hpp' | xargs -0 clang-format-19 --dry-run --Werror
files '*.sh' .ci/run | xargs -0 shellcheck
$ruff check --quiet .
$ruff format --quiet --check .
files '*.py' ':!tests/' | xargs -0 /usr/bin/mypy
files '*.js' | NODE_PATH=/usr/share/nodejs xargs -0 /usr/bin/eslint
/usr/bin/tsc -p .
scripts/actionlint.sh
/usr/bin/python3 scripts/check_layers.py
/usr/bin/python3 scripts/check_includes.py
files '*.cpp' | xargs -0 /usr/bin/python3 scripts/tidy.py
echo "All linters pass."
