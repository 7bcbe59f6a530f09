# Compiles once, runs a job for each device and shard, and merges their records.
#
# This expects paceline.toml at the top of your repository, and paceline's sources in paceline/, as a copy or a
# submodule. The default target is for the builder's own CPU, and runners differ: give the suite's targets an
# --iree-llvmcpu-target-cpu that all of them have.
name: Benchmark on every device

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    outputs:
      matrix: ${{ steps.plan.outputs.matrix }}
    steps:
      - uses: actions/checkout@v7
        with:
          submodules: true
          persist-credentials: false
      - uses: ./paceline
        with:
          args: build paceline.toml --out bundle
          cache-key: build-${{ hashFiles('paceline.toml') }}
          fail-on-findings: false # a case that does not compile is reported again when the bundle runs
      - name: Plan the jobs
        id: plan
        run: |
          matrix=$(paceline plan paceline.toml --format matrix --shards 2)
          echo "matrix=$matrix" >>"$GITHUB_OUTPUT"
      # An artifact would lose hidden files and permissions.
      - run: tar -cf bundle.tar bundle
      - uses: actions/upload-artifact@v7
        with:
          name: bundle
          path: bundle.tar
          overwrite: true

  run:
    name: ${{ matrix.device }} ${{ matrix.shard }}
    needs: build
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.build.outputs.matrix) }}
    # For your own machines, label each with the names of its devices, and use [self-hosted, "${{ matrix.device }}"].
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
        with:
          submodules: true
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          name: bundle
      - run: tar -xf bundle.tar
      - uses: ./paceline
        with:
          args: run bundle --device "${{ matrix.device }}" --shard ${{ matrix.shard }} --out shards/${{ strategy.job-index }}
          fail-on-findings: false # the merged report fails for them
      # Each artifact brings its own folder, since a download gives a lone artifact none.
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ strategy.job-index }}
          path: shards
          overwrite: true

  report:
    needs: [build, run]
    if: ${{ !cancelled() && needs.build.result == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          submodules: true
          persist-credentials: false
      - uses: ./paceline
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          merge-multiple: true
          path: shards
      - run: paceline report shards/*/results.json --out merged
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: report
          path: merged
          overwrite: true
