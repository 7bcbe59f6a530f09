# For a tag such as v0.2.0: builds the wheel, tries it on the oldest system that it claims, and publishes it on PyPI
# and as a release. PyPI must know this workflow as a trusted publisher, with the environment "pypi".
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 60
    steps:
      - run: apt-get update && apt-get install --yes --no-install-recommends bzip2 ca-certificates curl git make
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v3
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: make wheel
      - name: The tag must be the wheel's version
        run: ls dist/paceline-"${GITHUB_REF_NAME#v}"-*.whl
      - uses: actions/upload-artifact@v7
        with:
          name: wheel
          path: dist

  try:
    needs: build
    runs-on: ubuntu-24.04
    container: almalinux:8
    timeout-minutes: 30
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: wheel
          path: dist
      - run: |
          dnf install --assumeyes python3.11-pip
          python3.11 -m venv venv
          . venv/bin/activate
          pip install dist/*.whl
          paceline demo --json

  publish:
    needs: try
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    environment: pypi
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: wheel
          path: dist
      - uses: pypa/gh-action-pypi-publish@release/v1
      - run: gh release create "$GITHUB_REF_NAME" dist/*.whl --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
