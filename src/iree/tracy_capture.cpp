#include "iree/tracy_capture.hpp"

#include "base/embedded.hpp"

namespace paceline {

std::span<const EmbeddedFile> tracy_capture_script();

namespace {

constexpr int k_default_port = 8086; // each namespace has its own
constexpr Duration k_tick = 50ms;

// On one line, so that a recorded command stays one line.
std::string script() {
  Strings statements;
  for (const std::string_view line : split_lines(tracy_capture_script().front().content)) {
    if (!line.starts_with('#')) {
      statements.emplace_back(line);
    }
  }
  return join(statements, "; ");
}

} // namespace

Job with_tracy_capture(Job job, const TracyCapture& capture) {
  const Duration connect = std::min<Duration>(20s, job.limits.timeout);
  const Duration leave = job.limits.timeout;
  // A large model may need most of the timeout just to start, and takes longer with Tracy.
  const Duration work = job.limits.timeout + capture.startup;
  Strings argv{"sh",
               "-c",
               script(),
               "capture",
               capture.tool,
               capture.file,
               std::to_string(capture.open_port.value_or(k_default_port)),
               capture.open_port ? "no" : "yes",
               std::to_string(connect / k_tick),
               std::to_string(work / k_tick),
               std::to_string(leave / k_tick)};
  append(argv, job.argv);
  job.argv = std::move(argv);
  job.private_network = !capture.open_port;
  job.limits.timeout = 2 * (connect + work + leave); // later than the script's own deadlines
  job.limits.memory =
    job.limits.memory != 0 ? job.limits.memory : k_capture_memory_limit + capture.process_bytes;
  return job;
}

bool traced_program_timed_out(const ProcessResult& process) {
  return contains(process.err, "capture failed: the traced program made no progress");
}

std::optional<Error> capture_failure(const ProcessResult& process) {
  if (contains(process.err, "incompatible protocol")) {
    return Error{ErrorKind::incompatible,
                 "iree-tracy-capture speaks another Tracy protocol than the traced runtime; take both from "
                 "one wheel or build",
                 "capture: protocol"};
  }
  if (process.ending == Ending::over_memory) {
    return Error{ErrorKind::out_of_memory,
                 fmt::format("the trace and its program outgrew {}; --memory-limit sets that cap",
                             format_size(process.limits.memory)),
                 "capture: size"};
  }
  if (contains(process.err, k_no_private_network)) {
    return Error{
      ErrorKind::unavailable,
      fmt::format("Tracy broadcasts on the network, and the device allows no private network: {}\nstart a "
                  "container with --network=none; on another machine, {}, or give the device "
                  "`allow_broadcast = true`",
                  shorten(first_line(printable(process.err)), 200), k_namespace_advice),
      "capture: failed"};
  }
  const auto complaint = split_once(process.err, "capture failed: ");
  if (!complaint) {
    return std::nullopt;
  }
  return Error{ErrorKind::unavailable, std::string(first_line(complaint->second)), "capture: failed"};
}

} // namespace paceline
