# Measures every night, keeps the record on the branch paceline-records, rebuilds the history from that branch, and
# publishes the dashboard. In the repository's settings, set the source of Pages to "GitHub Actions".
#
# This expects paceline.toml at the top of your repository, and paceline's sources in paceline/, as a copy or a
# submodule.
name: Nightly benchmarks

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: paceline-nightly

jobs:
  measure:
    # A series belongs to one kind of machine, and hosted runners vary. A machine of your own gives longer ones.
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    outputs:
      folder: ${{ steps.run.outputs.folder }}
    steps:
      - uses: actions/checkout@v7
        with:
          submodules: true
          persist-credentials: false
      # No cache-key, so that compile times are tonight's.
      - id: run
        uses: ./paceline
        with:
          args: run paceline.toml --no-store --out tonight
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() && steps.run.outputs.folder != '' }}
        with:
          name: tonight
          path: tonight
          overwrite: true

  # A night with findings is kept too. Only this job may write, and it runs nothing of the suite.
  publish:
    needs: measure
    if: ${{ !cancelled() && needs.measure.outputs.folder != '' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: write
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/checkout@v7
        with:
          submodules: true
      - uses: actions/download-artifact@v8
        with:
          name: tonight
          path: tonight
      - name: Keep the record
        run: paceline/scripts/github/store-record.sh tonight/results.json paceline-records records
      - uses: ./paceline
      - name: Rebuild the history
        run: |
          paceline history add records --history history.db
          # `paceline history accept` and `exclude` go here: the file is new every night.
          paceline history steps --history history.db --format markdown >>"$GITHUB_STEP_SUMMARY"
          paceline history site --history history.db --out site
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site
      - id: deploy
        uses: actions/deploy-pages@v5
