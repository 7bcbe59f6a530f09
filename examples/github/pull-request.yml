# Compares a pull request with its base, and keeps one comment up to date.
#
# This expects paceline.toml at the top of your repository, and paceline's sources in paceline/, as a copy or a
# submodule.
#
# A pull request from a fork is measured too, but its token cannot write, so it gets the job's summary and
# annotations and no comment. Do not switch to pull_request_target for that: a suite can run any program.
name: Benchmark the pull request

on:
  pull_request:
    types: [opened, reopened, synchronize, edited, labeled, unlabeled]
  push:
    branches: [main]

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: paceline-${{ github.event.pull_request.number || github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  # What a pull request saves in GitHub's cache serves only that pull request, but what the default branch saves
  # serves all. So the program is built here, and the toolchains and modules are fetched and compiled.
  fill-caches:
    if: github.event_name == 'push'
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v7
        with:
          path: head
          submodules: true
          persist-credentials: false
      - uses: ./head/paceline
        with:
          args: build head/paceline.toml --preset pr --out bundle
          cache-key: main-${{ github.sha }}
          restore-key: main-
          fail-on-findings: false
      # Or each cache would hold all that the earlier ones did.
      - run: paceline cache prune --older-than 7d

  compare:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      # Head is the pull request merged into its base, so the first parent differs by the pull request alone.
      - uses: actions/checkout@v7
        with:
          path: head
          fetch-depth: 2
          submodules: true
          persist-credentials: false
      - id: base
        run: echo "commit=$(git -C head rev-parse HEAD^1)" >>"$GITHUB_OUTPUT"
      - uses: actions/checkout@v7
        with:
          path: base
          ref: ${{ steps.base.outputs.commit }}
          submodules: true
          persist-credentials: false

      - name: Choose presets
        id: presets
        env:
          PR_LABELS: ${{ join(github.event.pull_request.labels.*.name, fromJSON('"\n"')) }}
          PR_BODY: ${{ github.event.pull_request.body }}
          DEFAULT_PRESETS: pr # leave it empty to measure only on request
        run: head/paceline/scripts/github/presets.sh >>"$GITHUB_OUTPUT"

      - name: Compare
        id: compare
        if: steps.presets.outputs.options != ''
        uses: ./head/paceline
        with:
          args: compare base/paceline.toml head/paceline.toml --out comparison ${{ steps.presets.outputs.options }}
          cache-key: pr-${{ hashFiles('base/paceline.toml', 'head/paceline.toml') }}
          restore-key: main-

      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() && steps.compare.outputs.folder != '' }}
        with:
          name: comparison
          path: ${{ steps.compare.outputs.folder }}
          overwrite: true

      # Also after a failure without a summary, so that an earlier verdict does not stay up.
      - name: Comment
        if: >-
          !cancelled() && steps.compare.outcome != 'skipped' && github.actor != 'dependabot[bot]' &&
          github.event.pull_request.head.repo.full_name == github.repository
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
          SUMMARY: ${{ steps.compare.outputs.summary }}
        run: |
          if [[ -z $SUMMARY ]]; then
            SUMMARY=$RUNNER_TEMP/no-result.md
            echo "paceline has no result: $GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID" >"$SUMMARY"
          fi
          head/paceline/scripts/github/comment.sh "$NUMBER" "$SUMMARY"
