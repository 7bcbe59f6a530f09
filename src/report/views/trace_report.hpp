#pragma once

// What `paceline trace` prints, for one capture or for two.

#include "report/parts/kernel_labels.hpp"
#include "trace/kernel_name.hpp"
#include "trace/kernel_table.hpp"

namespace paceline {

enum class TraceFormat : std::uint8_t { text, markdown, csv, json, chrome };

constexpr auto enum_names(TraceFormat /*tag*/) {
  return std::array{"text", "markdown", "csv", "json", "chrome"};
}

struct TraceView {
  std::string name; // of the file
  Capture capture;
  KernelTable table;
  std::vector<Tag> tags;
  bool lists_zones = false; // the capture has only the zones that were asked for
};

// "run.tracy: tracy 0.11.2, 10 iterations", and what is missing from it.
std::vector<Block> describe_capture(const TraceView& view);

KernelLabels labels_for(const TraceView& view);

std::string render_trace(const TraceView& view, TraceFormat format, TextStyle style);
std::string render_trace_difference(const TraceView& base, const TraceView& head, TraceFormat format,
                                    TextStyle style);

// The Trace Event format that Perfetto opens. Each capture is a process.
std::string render_chrome_trace(const std::vector<const TraceView*>& views);

} // namespace paceline
