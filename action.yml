name: paceline
description: Puts paceline on PATH, from a wheel or built from source, and optionally runs it. Needs a Linux runner.

inputs:
  args:
    description: >-
      Arguments for paceline, such as `run --preset pr`. Quotes group words, and nothing is expanded.
      If empty, paceline is only installed.
    default: ""
  wheel:
    description: >-
      A wheel of paceline, as pip takes it: a file, a URL or a requirement such as `paceline==0.2.0`.
      If empty, paceline is built from this folder, which needs Debian or Ubuntu.
    default: ""
  cache-key:
    description: If given, $PACELINE_CACHE (toolchains, downloads and modules) is kept between jobs under this key.
    default: ""
  restore-key:
    description: If nothing is kept under `cache-key`, the job starts from the latest cache whose key starts with this.
    default: ""
  fail-on-findings:
    description: If `false`, exit code 1 does not fail the step. Other failures still do.
    default: "true"

outputs:
  exit-code:
    description: paceline's exit code.
    value: ${{ steps.run.outputs.exit-code }}
  findings:
    description: The number of findings.
    value: ${{ steps.run.outputs.findings }}
  folder:
    description: The output folder, if there is one.
    value: ${{ steps.run.outputs.folder }}
  summary:
    description: The path of summary.md in that folder.
    value: ${{ steps.run.outputs.summary }}

runs:
  using: composite
  steps:
    - name: Prepare
      id: prepare
      shell: bash
      env:
        WHEEL: ${{ inputs.wheel }}
      run: |
        if [[ -n $WHEEL ]]; then
          "$GITHUB_ACTION_PATH/scripts/github/install-wheel.sh" "$WHEEL" "$RUNNER_TEMP/paceline-bin"
        else
          # Also for a cached program, which needs pip and curl.
          "$GITHUB_ACTION_PATH/scripts/setup.sh" build
          "$GITHUB_ACTION_PATH/scripts/github/source-key.sh" >>"$GITHUB_OUTPUT"
        fi
        echo "$RUNNER_TEMP/paceline-bin" >>"$GITHUB_PATH"
        echo "PACELINE_CACHE=${PACELINE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/paceline}" >>"$GITHUB_ENV"

    - name: Restore the program
      id: program
      if: inputs.wheel == ''
      uses: actions/cache/restore@v6
      with:
        path: ${{ runner.temp }}/paceline-bin
        key: ${{ steps.prepare.outputs.key }}

    - name: Build the program
      if: inputs.wheel == '' && steps.program.outputs.cache-hit != 'true'
      shell: bash
      run: |
        cmake -S "$GITHUB_ACTION_PATH" -B "$RUNNER_TEMP/paceline-build" -G Ninja -DCMAKE_CXX_FLAGS_RELEASE=-O2
        cmake --build "$RUNNER_TEMP/paceline-build" --target paceline --parallel "$(nproc)"
        install -D -s "$RUNNER_TEMP/paceline-build/paceline" "$RUNNER_TEMP/paceline-bin/paceline"

    # Saved now, and not when the job ends, so that a job with findings saves it too.
    - name: Save the program
      if: inputs.wheel == '' && steps.program.outputs.cache-hit != 'true'
      uses: actions/cache/save@v6
      with:
        path: ${{ runner.temp }}/paceline-bin
        key: ${{ steps.prepare.outputs.key }}

    - name: Keep paceline's cache
      if: inputs.cache-key != ''
      uses: actions/cache@v6
      with:
        path: ${{ env.PACELINE_CACHE }}
        key: paceline-cache-${{ runner.arch }}-${{ inputs.cache-key }}
        restore-keys: ${{ inputs.restore-key && format('paceline-cache-{0}-{1}', runner.arch, inputs.restore-key) }}

    - name: Run paceline
      id: run
      if: inputs.args != ''
      shell: bash
      env:
        ARGS: ${{ inputs.args }}
        FAIL_ON_FINDINGS: ${{ inputs.fail-on-findings }}
      run: exec "$GITHUB_ACTION_PATH/scripts/github/run.sh"
