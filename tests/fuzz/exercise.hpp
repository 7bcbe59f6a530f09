#pragma once

#include "trace/byte_source.hpp"
#include "trace/call_changes.hpp"
#include "trace/kernel_table.hpp"

namespace paceline {

inline std::string_view as_text(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

// Reads a capture, and does with it what `paceline trace` and `paceline run` would.
int exercise_reader(std::string_view bytes, const auto& read) {
  ByteSource source(bytes);
  const ReadOptions options{.zones = {"*dispatch*"}, .skipped_iterations = bytes.size() % 3 == 0 ? 1U : 0U};
  if (const Result<Capture> capture = read(source, options)) {
    changes_between(mean_call(kernel_table(*capture), 1),
                    mean_call(kernel_table(*capture, skipping_first(1)), 1));
    undisturbed_call(*capture, {.timed = {1ms, 2ms}, .are_marked = capture->iterations.size() == 2});
  }
  return 0;
}

} // namespace paceline
