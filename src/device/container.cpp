#include "device/container.hpp"

#include "device/indirect.hpp"

namespace paceline {
namespace {

constexpr std::string_view k_over_memory = "paceline: over the memory limit";

// Sums the resident pages of `timeout` and its descendants. It is a script because a container may have
// nothing but a shell.
constexpr std::string_view k_memory_watch = R"(pages=$(({0} / $(getconf PAGESIZE 2>/dev/null || echo 4096)))
"$@" & job=$!
while sleep 0.1; do
  used=0
  set -- "$job"
  while [ $# -gt 0 ]; do
    resident=0 children=
    read -r _ resident _ <"/proc/$1/statm"
    read -r children <"/proc/$1/task/$1/children"
    used=$((used + resident))
    shift
    set -- "$@" $children
  done 2>/dev/null
  [ "$used" -le "$pages" ] || {{ echo "{1}" >&2; kill -s KILL -- "-$job"; break; }}
done & watcher=$!
wait "$job" 2>/dev/null; code=$?
kill "$watcher" 2>/dev/null
exit "$code")";

} // namespace

Strings with_inner_limits(Strings argv, const ProcessLimits& limits) {
  argv.insert(argv.begin(), {"timeout", "-s", "KILL", whole_seconds(limits.timeout + 1s)});
  if (limits.memory != 0) {
    argv.insert(argv.begin(), {"sh", "-c", fmt::format(k_memory_watch, limits.memory, k_over_memory), "sh"});
  }
  return argv;
}

void take_inner_ending(ProcessResult& process) {
  if (contains(process.err, k_over_memory)) {
    process.ending = Ending::over_memory;
  }
}

} // namespace paceline
