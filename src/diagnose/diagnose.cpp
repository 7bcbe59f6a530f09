#include "diagnose/diagnose.hpp"

#include "diagnose/crash.hpp"
#include "diagnose/device_start.hpp"
#include "diagnose/markers.hpp"
#include "diagnose/sanitizer.hpp"
#include "diagnose/signature.hpp"

#include <csignal>

namespace paceline {
namespace {

constexpr std::size_t k_longest_quote = 400;

struct Cause {
  ErrorKind kind = ErrorKind::error;
  std::string quote; // the tool's own words
  std::string_view advice;
};

std::string_view line_with(std::string_view text, std::string_view part) {
  return first_line(text.substr(text.rfind('\n', text.find(part)) + 1));
}

// A status without the trail of annotations that only says where in the tool it surfaced.
std::string gist_of(const Status& status) {
  std::string_view gist = status.details;
  for (const std::string_view trail :
       {"; while ", "; resolving ", "; creating VM", "; creating run", "; invoking ", "; loading modules",
        "; parsing function", ": #hal.device.", "; `"}) {
    gist = gist.substr(0, gist.find(trail));
  }
  gist = trim(gist);
  return fmt::format("{}: {}", status.code, gist.substr(0, gist.find_last_not_of(";:") + 1));
}

// The most informative line of a failed tool's output.
std::string headline(const ProcessResult& process, ToolFamily family, std::string_view err) {
  if (const auto status = find_status(process)) {
    return gist_of(*status);
  }
  if (const std::string_view log = from_first_error(err); !log.empty() && family == ToolFamily::compiler) {
    return std::string(first_line(log));
  }
  if (contains(err, "LLVM ERROR: ")) {
    return std::string(line_with(err, "LLVM ERROR: "));
  }
  // Scripts, especially Python's, print the cause on their last line.
  const auto lines = split_words(err, "\n");
  return lines.empty() ? "" : std::string(trim(lines.back()));
}

std::optional<Cause> cause_from_ending(const ProcessResult& process) {
  if (process.ending == Ending::timed_out) {
    return Cause{ErrorKind::timeout, "", "it was stopped; if it is only slow, raise the timeout"};
  }
  if (process.ending == Ending::over_memory) {
    return Cause{ErrorKind::out_of_memory, "", ""};
  }
  if (process.ending == Ending::signalled && process.code == SIGXFSZ) {
    return Cause{ErrorKind::disk, "", "a file grew past the size limit (ulimit -f)"};
  }
  if (process.ending == Ending::signalled && process.code == SIGKILL) {
    return Cause{ErrorKind::out_of_memory, "", "most likely the kernel ended it for lack of memory"};
  }
  return std::nullopt;
}

std::string_view crash_advice(ToolFamily family, int signal_number) {
  if (family == ToolFamily::runtime && signal_number == SIGILL) {
    return "the module may use CPU features that this device lacks";
  }
  if (family == ToolFamily::runtime && (signal_number == SIGSEGV || signal_number == SIGBUS)) {
    return "if an input holds indices, check that they are in range";
  }
  return "";
}

Cause find_cause(const ProcessResult& process, ToolFamily family, std::span<const Marker> own_markers) {
  if (auto cause = cause_from_ending(process)) {
    return *cause;
  }
  const std::string err = printable(process.err);
  const std::string both = err + "\n" + printable(process.out);
  const bool has_status = family == ToolFamily::runtime && find_status(process);
  if (const auto marker = has_status ? why_device_did_not_start(process) : std::nullopt) {
    return {marker->kind, headline(process, family, err), marker->advice};
  }
  for (const auto markers : {machine_markers(), own_markers}) {
    for (const Marker& marker : markers) {
      if (contains(both, marker.text)) {
        return {marker.kind,
                has_status ? headline(process, family, err) : std::string(line_with(both, marker.text)),
                marker.advice};
      }
    }
  }
  if (contains(process.out, "[FAILED] result[")) {
    return {ErrorKind::mismatch, std::string(line_with(both, "[FAILED] result[")), ""};
  }
  // Through 3.12 the benchmark tool aborts after printing an ordinary error.
  if (process.ending == Ending::signalled && !has_status) {
    const bool spoke = contains(err, "LLVM ERROR: ");
    return {ErrorKind::crash, spoke ? std::string(line_with(err, "LLVM ERROR: ")) : "",
            crash_advice(family, process.code)};
  }
  return {ErrorKind::error, headline(process, family, err), ""};
}

Error error_of(const ProcessResult& process, ToolFamily family, std::span<const Marker> markers,
               std::string_view tool) {
  const Cause cause = find_cause(process, family, markers);
  // A leak replaces the exit code of a run that had failed already, and that failure matters more.
  if (const auto findings = find_sanitizer_reports(process.err);
      !findings.empty() && !cause_from_ending(process)) {
    const bool had_failed = cause.kind == ErrorKind::mismatch || find_status(process) ||
                            (family == ToolFamily::compiler && contains(process.err, ": error: "));
    if (!had_failed || findings.front().kind == SanitizerClass::error) {
      return sanitizer_error(findings, tool);
    }
  }
  const bool ending_matters = cause.quote.empty() || cause.kind == ErrorKind::crash;
  std::string message =
    ending_matters ? fmt::format("{} {}", tool, describe_ending(process)) : std::string(tool);
  if (cause.kind == ErrorKind::crash) {
    message += where_it_crashed(printable(process.err));
  }
  if (!cause.quote.empty()) {
    const std::string own_prefix = fmt::format("{}: ", tool);
    message +=
      ": " +
      shorten(
        std::string_view(cause.quote).substr(cause.quote.starts_with(own_prefix) ? own_prefix.size() : 0),
        k_longest_quote);
  }
  if (!cause.advice.empty()) {
    message.append("\n").append(cause.advice);
  }
  return {cause.kind, message, signature_of(process)};
}

} // namespace

Error diagnose(const ProcessResult& process, ToolFamily family, std::string_view tool) {
  return error_of(process, family, markers_of(family), tool);
}

Error diagnose(const ProcessResult& process, std::span<const Marker> markers, std::string_view tool) {
  return error_of(process, ToolFamily::other, markers, tool);
}

Failed with_output(Error error, std::string_view command, const ProcessResult& process) {
  error.tool_output =
    fmt::format("$ {}\n{}{}[{}]\n", command, process.out, process.err, describe_ending(process));
  return Failed(std::move(error));
}

Result<ProcessResult> run_checked(const Command& command, std::string_view tool, ErrorKind kind) {
  ProcessResult process = TRY(run_process(command));
  if (process.succeeded()) {
    return process;
  }
  Error error = diagnose(process, ToolFamily::other, tool);
  error.kind = error.kind == ErrorKind::disk ? ErrorKind::disk : kind;
  return Failed(std::move(error));
}

Strings compiler_diagnostics(std::string_view log) {
  constexpr std::size_t k_most = 10;
  const std::string text = printable(log);
  const auto lines = split_lines(text);
  Strings found;
  for (std::size_t i = 0; i < lines.size() && found.size() < k_most; ++i) {
    const std::string_view line = lines[i];
    if (line.starts_with(' ') || (!contains(line, "error: ") && !contains(line, "warning: "))) {
      continue;
    }
    std::string whole(trim(line));
    if (whole.ends_with(':') && i + 1 < lines.size()) {
      whole.append(" ").append(trim(lines[i + 1]));
    }
    if (whole = shorten(whole, k_longest_quote); !has(found, whole)) {
      found.push_back(std::move(whole));
    }
  }
  return found;
}

} // namespace paceline
