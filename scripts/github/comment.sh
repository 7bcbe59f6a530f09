#!/usr/bin/env bash
# Usage: comment.sh NUMBER FILE
# Makes FILE the text of paceline's one comment on a pull request of $GITHUB_REPOSITORY. Needs $GH_TOKEN.
#   COMMENT_KEY     tells apart the comments of several jobs
#   COMMENT_AUTHOR  the login that the token comments as
set -euo pipefail

if [[ $# != 2 || ! $1 =~ ^[0-9]+$ || ! -s $2 ]]; then
  echo "Usage: comment.sh NUMBER FILE, with a pull request's number and a file that is not empty" >&2
  exit 2
fi
number=$1
file=$2
issues=repos/${GITHUB_REPOSITORY:?}/issues
marker="<!-- paceline: ${COMMENT_KEY:-summary} -->"

comments=$(gh api --paginate "$issues/$number/comments" \
  --jq '.[] | [.id, .user.login, (.body | split("\n")[0] // "" | rtrimstr("\r"))] | @tsv')

request=(--method POST "$issues/$number/comments")
while IFS=$'\t' read -r id author first_line; do
  # Anyone can paste the marker, so the author must agree too.
  if [[ $author == "${COMMENT_AUTHOR:-github-actions[bot]}" && $first_line == "$marker" ]]; then
    request=(--method PATCH "$issues/comments/$id")
    break
  fi
done <<<"$comments"

{ printf '%s\n\n' "$marker" && cat -- "$file"; } | gh api "${request[@]}" --field body=@- --silent
