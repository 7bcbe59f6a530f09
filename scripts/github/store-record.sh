#!/usr/bin/env bash
# Usage: store-record.sh RECORD BRANCH DIR
# Adds RECORD to BRANCH of origin, which is started if need be, and leaves that branch checked out in the new
# folder DIR. Run it in a clone that may push.
set -euo pipefail

if [[ $# != 3 || ! -f $1 || -e $3 ]]; then
  echo "Usage: store-record.sh RECORD BRANCH DIR, with a results.json and a folder that does not exist yet" >&2
  exit 2
fi
record=$(realpath -- "$1")
ref=refs/heads/$2
folder=$3

export GIT_AUTHOR_NAME=${GIT_AUTHOR_NAME:-paceline} GIT_AUTHOR_EMAIL=${GIT_AUTHOR_EMAIL:-paceline@invalid}
export GIT_COMMITTER_NAME=$GIT_AUTHOR_NAME GIT_COMMITTER_EMAIL=$GIT_AUTHOR_EMAIL

# Named by its content, so that two runs never conflict and storing one twice changes nothing.
hash=$(sha256sum <"$record")
name=${hash:0:2}/${hash:2:22}.json

empty_tree=$(git mktree </dev/null)
start=$(git commit-tree -m "Start keeping records" "$empty_tree")
git worktree prune # a runner that is reused remembers the last job's
git worktree add --quiet --detach -- "$folder" "$start"
clone=$PWD
cd -- "$folder"

# The credentials of a checkout may hold for the clone alone, and not for its worktrees.
in_clone() { git -C "$clone" "$@"; }

# A push is refused if another job pushed first.
for _ in 1 2 3 4 5; do
  tip=$(in_clone ls-remote origin "$ref")
  if [[ -n $tip ]]; then
    in_clone fetch --quiet origin "$ref"
    git checkout --quiet --detach "$(in_clone rev-parse FETCH_HEAD)"
  fi
  install -D -m 644 "$record" "$name"
  git add --force "$name"
  git diff --cached --quiet || git commit --quiet -m "Add $name"
  if in_clone push --quiet origin "$(git rev-parse HEAD):$ref"; then
    exit 0
  fi
done
echo "The record could not be pushed to $ref." >&2
exit 1
