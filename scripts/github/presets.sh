#!/usr/bin/env bash
# Prints options=OPTIONS, with a --preset for each preset that a pull request asks for.
#   PR_LABELS        its labels, one a line; `benchmarks:NAME` counts
#   PR_BODY          its description; the trailer `benchmark-extra: NAME, NAME` counts
#   DEFAULT_PRESETS  used if neither names any
set -euo pipefail
export LC_ALL=C

from_labels() { sed -n 's/^benchmarks://p' <<<"${PR_LABELS:-}"; }

# git never takes the first paragraph for trailers, so a title goes in front. `---` is only a rule in Markdown.
from_trailers() {
  printf 'Title\n\n%s\n' "${PR_BODY:-}" | tr -d '\r' | git interpret-trailers --parse --no-divider |
    sed -n 's/^benchmark-extra://Ip'
}

one_a_line() { tr ',' '\n' | sed 's/^[[:space:]]*//; s/[[:space:]]*$//; /^$/d' | sort -u; }

names=$({ from_labels && from_trailers; } | one_a_line)
[[ -n $names ]] || names=$(one_a_line <<<"${DEFAULT_PRESETS:-}")

options=()
while IFS= read -r name; do
  [[ -n $name ]] || continue
  if [[ ! $name =~ ^[A-Za-z0-9_][A-Za-z0-9_.+-]*$ ]]; then
    # Masked, because the runner reads commands from the log.
    echo "'${name//[^A-Za-z0-9_.+ -]/?}' is no preset name: use letters, digits and _ . + -" >&2
    exit 2
  fi
  options+=("--preset=$name")
done <<<"$names"
echo "options=${options[*]}"
