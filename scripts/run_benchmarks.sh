#!/usr/bin/env bash
# Takes the arguments and variables of IREE's run_benchmarks.sh, and calls `paceline legacy run`.
# See docs/legacy.md.
set -euo pipefail

refuse() {
  echo "error: $*" >&2
  exit 2
}

usage="usage: $0 ARTIFACTS CONFIG DEVICE [SHARD] RESULTS TRACES"
(($# <= 6)) || refuse "too many arguments; $usage"
shard=${IREE_SHARD_INDEX:-}
if (($# == 6)); then
  shard=$4
  set -- "$1" "$2" "$3" "$5" "$6"
fi
artifacts=${1:-${IREE_E2E_TEST_ARTIFACTS_DIR:-}}
config=${2:-${IREE_EXECUTION_BENCHMARK_CONFIG:-}}
device=${3:-${IREE_TARGET_DEVICE_NAME:-}}
results=${4:-${IREE_BENCHMARK_RESULTS:-}}
traces=${5:-${IREE_BENCHMARK_TRACES:-}}
[[ $artifacts && $config && $device && $results ]] || refuse "an argument is missing; $usage"
[[ ${IREE_NORMAL_BENCHMARK_TOOLS_DIR:-} ]] ||
  refuse "set IREE_NORMAL_BENCHMARK_TOOLS_DIR to the folder of iree-benchmark-module"

devices=${IREE_BENCHMARK_DEVICES:-$(dirname "$0")/benchmark_devices.txt}
[[ -f $devices ]] || refuse "there is no file $devices; name the file of devices in IREE_BENCHMARK_DEVICES"
found=
while IFS='|' read -r name container options || [[ $name ]]; do
  read -r name <<<"$name"
  if [[ $name == "$device" ]]; then
    found=yes
    break
  fi
done < <(tr -d '\r' <"$devices")
[[ $found ]] || refuse "$devices has no device '$device'; add a line: $device | CONTAINER ARGUMENTS | OPTIONS"
read -ra container_words <<<"$container"
read -ra option_words <<<"$options"

command=()
if ((${#container_words[@]} > 0)); then
  read -ra command <<<"${IREE_DOCKER_WRAPPER:-./build_tools/docker/docker_run.sh}"
  command+=("${container_words[@]}")
fi
command+=(
  "${PACELINE:-paceline}" legacy run
  "--e2e_test_artifacts_dir=$artifacts"
  "--execution_benchmark_config=$config"
  "--target_device_name=$device"
  "--normal_benchmark_tool_dir=$IREE_NORMAL_BENCHMARK_TOOLS_DIR"
  "--output=$results"
  --verbose
)
if [[ $shard ]]; then
  command+=("--shard_index=$shard")
fi
if [[ $traces ]]; then
  [[ ${IREE_TRACED_BENCHMARK_TOOLS_DIR:-} && ${IREE_TRACY_CAPTURE_TOOL:-} ]] ||
    refuse "traces need IREE_TRACED_BENCHMARK_TOOLS_DIR and IREE_TRACY_CAPTURE_TOOL; set both, or name no file for them"
  command+=(
    "--traced_benchmark_tool_dir=$IREE_TRACED_BENCHMARK_TOOLS_DIR"
    "--trace_capture_tool=$IREE_TRACY_CAPTURE_TOOL"
    "--capture_tarball=$traces"
  )
fi
exec "${command[@]}" "${option_words[@]}"
