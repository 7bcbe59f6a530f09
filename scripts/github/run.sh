#!/usr/bin/env bash
# Runs paceline with the words of $ARGS. With FAIL_ON_FINDINGS=false, exit code 1 becomes 0.
set -euo pipefail

# xargs honours quotes, and expands nothing.
mapfile -d '' -t words < <(xargs --no-run-if-empty printf '%s\0' <<<"${ARGS:?}")
if ! wait $!; then
  echo "The arguments for paceline cannot be split into words." >&2
  exit 2
fi

code=0
paceline "${words[@]}" || code=$?
# paceline writes this itself only when it has a result.
echo "exit-code=$code" >>"${GITHUB_OUTPUT:-/dev/null}"

if [[ $code == 1 && ${FAIL_ON_FINDINGS:-true} == false ]]; then
  exit 0
fi
exit "$code"
