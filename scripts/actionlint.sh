#!/usr/bin/env bash
# Checks our own workflow and the examples, and their use of action.yml, with actionlint from conda-forge.
set -euo pipefail
cd "$(dirname "$0")/.."

prefix=$PWD/build/lint-tools/actionlint
if [[ ! -x $prefix/bin/actionlint ]]; then
  if ! command -v micromamba >/dev/null; then
    echo "The example workflows are not checked: actionlint is missing, and so is micromamba to install it." >&2
    [[ -z ${CI:-} ]] || exit 1
    exit 0
  fi
  echo "Installing actionlint into build/lint-tools/actionlint" >&2
  micromamba create -y -p "$prefix" -c conda-forge actionlint >/dev/null
fi

# Laid out as a user's repository, so that actionlint finds the action and checks its inputs and outputs too.
project=$(mktemp -d)
trap 'rm -rf "$project"' EXIT
mkdir -p "$project"/{.git,.github/workflows,paceline,head/paceline}
cp .github/workflows/*.yml examples/github/*.yml "$project/.github/workflows"
cp action.yml "$project/paceline"
cp action.yml "$project/head/paceline"
cd "$project"
"$prefix/bin/actionlint"
