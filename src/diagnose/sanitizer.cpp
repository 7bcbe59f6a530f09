#include "diagnose/sanitizer.hpp"

#include "base/enum.hpp"
#include "base/files.hpp"
#include "diagnose/signature.hpp"

#include <span>

namespace paceline {
namespace {

using Lines = std::span<const std::string_view>;

// "#1 0x7f53 in function file.c:4", "#1 0x7f53  (lib.so+0x12)", or from TSan "#1 function file.c:4
// (app+0x12)".
struct Frame {
  std::string_view address;
  std::string_view function;
  std::string_view module; // or the source file, if the report names that in its place

  bool is_of_allocator() const {
    return contains(function, "interceptor") || function.starts_with("operator") ||
           has(Strings{"malloc", "calloc", "realloc", "aligned_alloc", "posix_memalign"}, function) ||
           contains(function, "strdup") || contains(module, "compiler-rt/") || contains(module, "san.so") ||
           contains(module, "sanitizer/");
  }

  bool is_in_library() const {
    // Linux maps libraries at the top of the address space, far above the program.
    const bool is_high = address.size() == 14 && (address[2] == '7' || address[2] == 'f');
    return !function.starts_with("iree_") && (is_high || contains(module, ".so"));
  }

  std::string name() const {
    return function.empty() ? fs::path(module.substr(0, module.find("+0x"))).filename().string()
                            : std::string(function);
  }
};

Frame parse_frame(std::string_view line) {
  const auto words = split_words(line.substr(0, line.find(" (BuildId")), " ");
  Lines rest = Lines(words).subspan(1);
  Frame frame;
  if (!rest.empty() && rest.front().starts_with("0x")) {
    frame.address = rest.front();
    rest = rest.subspan(rest.size() > 1 && rest[1] == "in" ? 2 : 1);
  }
  if (!rest.empty() && !rest.front().starts_with('(')) {
    frame.function = rest.front().substr(0, rest.front().find('('));
  }
  if (!rest.empty()) {
    frame.module = contains(line, "<unknown module>")
                     ? "unknown module"
                     : rest.back().substr(rest.back().starts_with('(') ? 1 : 0);
  }
  return frame;
}

// The top frames of the stack that starts within a few lines of a report's first line.
std::vector<Frame> frames_after(Lines lines) {
  constexpr std::size_t k_most_lines_before = 4;
  constexpr std::size_t k_most_frames = 3;
  std::vector<Frame> frames;
  bool has_begun = false;
  for (std::size_t i = 1; i < lines.size() && frames.size() < k_most_frames; ++i) {
    if (trim(lines[i]).starts_with('#')) {
      has_begun = true;
      if (const Frame frame = parse_frame(lines[i]); !frames.empty() || !frame.is_of_allocator()) {
        frames.push_back(frame);
      }
    } else if (has_begun || i > k_most_lines_before || contains(lines[i], "runtime error: ")) {
      break;
    }
  }
  return frames;
}

bool is_setup_fault(std::string_view line) {
  return std::ranges::any_of(std::array{"Sanitizer has encountered a fatal error", "Sanitizer: CHECK failed",
                                        "Sanitizer CHECK failed", "Sanitizer failed to allocate",
                                        "Sanitizer: unexpected memory mapping", "Sanitizer: nested bug",
                                        "Shadow memory range interleaves", "Tracer caught signal",
                                        "ASan runtime does not come first",
                                        "failed to read suppressions file"},
                             [&](const char* marker) { return contains(line, marker); }) ||
         (contains(line, "from LD_PRELOAD cannot be preloaded") && contains(line, "san"));
}

// Parses the report that starts at the first of `lines`, if there is one.
std::optional<SanitizerFinding> finding_at(Lines lines) {
  const std::string_view line = lines.front();
  if (is_setup_fault(line)) {
    return SanitizerFinding{SanitizerClass::setup,
                            scrub(line.substr(line.starts_with("==") ? line.rfind("==", 12) + 2 : 0))};
  }
  SanitizerFinding finding;
  const bool is_leak = line.starts_with("Direct leak of ") || line.starts_with("Indirect leak of ");
  const auto report = contains(line, "ERROR: ") || line.starts_with("WARNING: ")
                        ? split_once(line, "Sanitizer: ")
                        : std::nullopt;
  if (const auto undefined = split_once(line, ": runtime error: ")) {
    finding = {.what = scrub(undefined->second), .stack = fs::path(undefined->first).filename().string()};
  } else if (report && !report->second.starts_with("detected memory leaks")) {
    finding.what = report->second.substr(
      0, std::min({report->second.find(" on "), report->second.find(" ("), report->second.find(':')}));
  } else if (!is_leak) {
    return std::nullopt;
  }
  const std::vector<Frame> frames = frames_after(lines);
  if (is_leak) {
    finding.kind =
      !frames.empty() && frames.front().is_in_library() ? SanitizerClass::library_leak : SanitizerClass::leak;
  }
  for (const Frame& frame : frames) {
    finding.stack += (finding.stack.empty() ? "" : " < ") + frame.name();
  }
  return finding;
}

std::string describe(const SanitizerFinding& finding) {
  return fmt::format("{}:{}{}{}{}", name_of(finding.kind), finding.what.empty() ? "" : " ", finding.what,
                     finding.stack.empty() ? "" : " in ", finding.stack);
}

} // namespace

std::vector<SanitizerFinding> find_sanitizer_reports(std::string_view err) {
  constexpr std::size_t k_most_findings = 100;
  std::vector<SanitizerFinding> findings;
  if (std::ranges::none_of(std::array{"Sanitizer", "runtime error: ", "ASan", "LD_PRELOAD"},
                           [&](const char* word) { return contains(err, word); })) {
    return findings;
  }
  const std::string text = printable(err);
  const auto lines = split_lines(text);
  for (std::size_t i = 0; i < lines.size() && findings.size() < k_most_findings; ++i) {
    if (const auto finding = finding_at(Lines(lines).subspan(i))) {
      const auto same = std::ranges::find(findings, describe(*finding), describe);
      if (same == findings.end()) {
        findings.push_back(*finding);
      } else {
        ++same->count;
      }
    }
  }
  std::ranges::stable_sort(findings, {}, &SanitizerFinding::kind);
  return findings;
}

Error sanitizer_error(const std::vector<SanitizerFinding>& findings, std::string_view tool) {
  constexpr std::size_t k_findings_shown = 5;
  const bool says_nothing = findings.front().kind == SanitizerClass::setup;
  std::string message = fmt::format(
    "{}: {}", tool, says_nothing ? "the sanitizer itself failed" : "the sanitizer reported errors");
  for (const SanitizerFinding& finding :
       std::span(findings).first(std::min(findings.size(), k_findings_shown))) {
    message += fmt::format("\n{}{}", shorten(describe(finding), 300),
                           finding.count > 1 ? fmt::format(" ({} times)", finding.count) : "");
  }
  if (findings.front().kind == SanitizerClass::library_leak) {
    message += "\nthis is allocated in a library, not in IREE; if it is not yours, name a suppression file "
               "in LSAN_OPTIONS";
  }
  return {says_nothing ? ErrorKind::unavailable : ErrorKind::sanitizer, message,
          shorten(describe(findings.front()), 200)};
}

} // namespace paceline
