#include "base/json/fields.hpp"
#include "record/record_json.hpp"
#include "report/parts/kernel_changes.hpp"
#include "report/views/trace_report.hpp"

namespace paceline {
namespace {

// Everything is for one iteration, since the captures may have different numbers of them.
struct Difference {
  CallChanges changes;
  std::vector<KernelChange> tags;
  std::optional<Duration> whole;
};

// The zones that were asked for stand in for the kernels.
CallProfile call_in(const TraceView& view) {
  KernelTable zones;
  for (const Zone& zone : view.capture.zones) {
    zones.rows.push_back({zone.name, zone.count, zone.total});
  }
  return mean_call(view.lists_zones ? zones : view.table, std::max(view.table.iterations, 1U));
}

Difference difference_of(const TraceView& base, const TraceView& head) {
  const CallProfile before = call_in(base);
  const CallProfile after = call_in(head);
  Difference difference{changes_between(before, after)};
  if (!head.lists_zones) {
    difference.tags = changes_by_tag(before.kernels, after.kernels, head.tags);
  }
  if (before.call && after.call) {
    difference.whole = *after.call - *before.call;
  }
  return difference;
}

Report difference_report(const TraceView& base, const TraceView& head, const Difference& difference) {
  const Duration whole = difference.whole.value_or(total_delta(difference.changes.kernels));
  const std::vector<KernelChange> changes = ranked_changes(difference.changes, whole);
  const KernelLabels labels = labels_for(head);
  Report report{.overview = describe_capture(base)};
  append(report.overview, describe_capture(head));
  append(report.overview, {Heading{"Changes in one iteration"},
                           changes_table(changes, whole, head.lists_zones ? "zone" : "kernel", labels)});
  if (!difference.tags.empty()) {
    append(
      report.overview,
      {Heading{"By tag"}, changes_table(ranked_changes({difference.tags, difference.changes.overhead}, whole),
                                        whole, "tag", labels)});
  }
  Line sentence =
    line_of(fmt::format("One iteration takes {} {} in the second capture",
                        format_duration(std::chrono::abs(whole)), whole < 0ns ? "less" : "more"));
  if (!changes.empty() && whole != 0ns) {
    append(sentence.spans, {{", and the largest part of that is "}, label_of(changes.front(), labels)});
  }
  sentence.spans.push_back({"."});
  report.findings.push_back(
    {.sentence = sentence,
     .notes = {
       line_of("Two captures cannot tell a change from noise; `paceline compare` can.", Tone::muted)}});
  return report;
}

std::string difference_csv(const Difference& difference) {
  std::vector<Strings> lines{{"base", "head", "base_ns", "head_ns", "delta_ns"}};
  for (const KernelChange& change : ranked_changes(difference.changes, 1ns)) {
    lines.push_back({join(change.base, " "), join(change.head, " "), std::to_string(change.base_time.count()),
                     std::to_string(change.head_time.count()), std::to_string(change.delta.count())});
  }
  return render_csv(lines);
}

Json difference_json(const Difference& difference) {
  const auto unexplained = difference.whole
                             ? std::optional(*difference.whole - total_delta(difference.changes.kernels))
                             : std::nullopt;
  return Json::Object{{"delta_ns", to_json(difference.whole)},
                      {"unexplained_ns", to_json(unexplained)},
                      {"kernel_changes", kernel_changes_to_json(difference.changes.kernels)},
                      {"overhead_changes", overhead_changes_to_json(difference.changes.overhead)},
                      {"tag_changes", kernel_changes_to_json(difference.tags)}};
}

} // namespace

std::string render_trace_difference(const TraceView& base, const TraceView& head, TraceFormat format,
                                    TextStyle style) {
  const Difference difference = difference_of(base, head);
  switch (format) {
  case TraceFormat::markdown:
    return render_markdown(difference_report(base, head, difference));
  case TraceFormat::csv:
    return difference_csv(difference);
  case TraceFormat::json:
    return difference_json(difference).dump();
  case TraceFormat::chrome:
    return render_chrome_trace({&base, &head});
  case TraceFormat::text:
    break;
  }
  return render_text(in_terminal_order(difference_report(base, head, difference), Detail::everything), style);
}

} // namespace paceline
