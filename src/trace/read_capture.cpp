#include "trace/read_capture.hpp"

#include "trace/console_log.hpp"
#include "trace/ireeprof.hpp"
#include "trace/tracy/stream.hpp"
#include "trace/tracy/tracy.hpp"

#include <unistd.h>

#include <cerrno>

namespace paceline {

Result<Capture> read_capture(ByteSource& source, const ReadOptions& options) {
  const std::string_view start = source.peek(4);
  if (start.empty()) {
    return bad_input("it is empty");
  }
  if (start == k_ireeprof_magic) {
    return read_ireeprof(source);
  }
  return is_tracy_magic(start) ? read_tracy(source, options) : read_console_log(source, options);
}

Result<Capture> read_capture(const fs::path& file, const ReadOptions& options) {
  if (is_folder(file)) {
    return file_error("read", file, EISDIR);
  }
  const Fd opened = file == "-" ? Fd() : TRY(open_for_reading(file));
  ByteSource source(opened ? opened.get() : STDIN_FILENO);
  return at(opened ? display_path(file) : "standard input", read_capture(source, options));
}

std::optional<std::string> describe_gaps(const Capture& capture) {
  Strings gaps;
  if (!capture.damage.empty()) {
    gaps.push_back(capture.damage);
  }
  if (capture.lost_events > 0) {
    gaps.push_back(fmt::format("{} lost", count_of(capture.lost_events, "event")));
  }
  if (capture.unfinished_events > 0) {
    gaps.push_back(fmt::format("{} unfinished", count_of(capture.unfinished_events, "event")));
  }
  return gaps.empty() ? std::nullopt : std::optional(join(gaps, "; "));
}

} // namespace paceline
