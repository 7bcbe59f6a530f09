#include "report/views/trace_report.hpp"

#include "base/json/fields.hpp"
#include "record/record_json.hpp"
#include "report/parts/case_parts.hpp"
#include "report/parts/kernel_labels.hpp"
#include "trace/read_capture.hpp"

namespace paceline {
namespace {

// A kernel, a zone or a tag.
struct Row {
  std::string name;
  std::optional<std::uint64_t> count;
  Duration total{};
  std::optional<Duration> busy;
  std::optional<Duration> self;
  std::optional<Duration> median;
  std::optional<Duration> p95;
  std::optional<double> share;
  std::optional<std::string> tag;

  void set_spread(const std::optional<Spread>& spread) {
    if (spread) {
      median = spread->median;
      p95 = spread->p95;
    }
  }
};

using Rows = std::vector<Row>;

Rows kernel_rows(const TraceView& view) {
  const double whole = to_ns(std::max(view.table.kernel_time(), 1ns));
  Rows rows;
  for (const KernelRow& kernel : view.table.rows) {
    rows.push_back({.name = kernel.name,
                    .count = kernel.count,
                    .total = kernel.total,
                    .busy = kernel.busy,
                    .share = to_ns(kernel.total) / whole,
                    .tag = tag_of(kernel.name, view.tags)});
    rows.back().set_spread(kernel.spread);
  }
  return rows;
}

// With the overhead among them, and shares of all that.
Rows rows_of_a_call(const TraceView& view) {
  Rows rows = kernel_rows(view);
  for (const Overhead what : k_overheads) {
    if (view.table.overhead[what] > 0ns && (!view.table.rows.empty() || !view.capture.overhead.empty())) {
      rows.push_back({.name = title_of(what), .total = view.table.overhead[what]});
    }
  }
  for (Row& row : rows) {
    row.share =
      to_ns(row.total) / std::max(to_ns(view.table.kernel_time()) + to_ns(view.table.overhead.total()), 1.0);
  }
  std::ranges::stable_sort(rows, std::greater(), &Row::total);
  return rows;
}

Rows zone_rows(const TraceView& view) {
  Rows rows;
  for (const Zone& zone : view.capture.zones) {
    std::vector<Duration> spans(zone.events.size());
    std::ranges::transform(zone.events, spans.begin(), &ZoneEvent::span);
    rows.push_back({.name = zone.name, .count = zone.count, .total = zone.total, .self = zone.self});
    rows.back().set_spread(spread_of(std::move(spans)));
  }
  return rows;
}

Rows tag_rows(const TraceView& view) {
  std::map<std::string, Row> by_tag;
  for (const KernelRow& kernel : view.table.rows) {
    const std::string tag = tag_of(kernel.name, view.tags);
    Row& row = by_tag.try_emplace(tag, Row{.name = tag, .count = 0}).first->second;
    row.count = row.count && kernel.count ? std::optional(*row.count + *kernel.count) : std::nullopt;
    accumulate(row.total, kernel.total);
  }
  const std::optional<Duration> outside = by_tag.empty() ? std::nullopt : view.table.outside_kernels();
  if (outside) {
    by_tag[k_overhead_tag] = {.name = k_overhead_tag, .total = *outside};
  }
  const double whole = std::max(to_ns(view.table.kernel_time()) + to_ns(outside.value_or(0ns)), 1.0);
  Rows rows;
  for (auto& [tag, row] : by_tag) {
    row.share = to_ns(row.total) / whole;
    rows.push_back(row);
  }
  std::ranges::stable_sort(rows, std::greater(), &Row::total);
  return rows;
}

Table table_of(const Rows& rows, const std::string& what, const KernelLabels& labels) {
  using enum Align;
  Table table{{{"total", right},
               {"share", right},
               {"", left, true},
               {"self", right},
               {"count", right},
               {"median", right},
               {"p95", right, true},
               {"busy", right, true},
               {what}}};
  const auto time = [](const std::optional<Duration>& duration) {
    return Span{duration ? format_duration(*duration) : ""};
  };
  const bool is_parallel =
    std::ranges::any_of(rows, [](const Row& row) { return row.busy && *row.busy != row.total; });
  for (const Row& row : rows) {
    table.rows.push_back({time(row.total),
                          {row.share ? format_percent(*row.share) : ""},
                          {share_bar(row.share.value_or(0)), Tone::muted},
                          time(row.self),
                          {row.count ? std::to_string(*row.count) : ""},
                          time(row.median),
                          time(row.p95),
                          is_parallel ? time(row.busy) : Span(),
                          what == "kernel" ? labels(row.name) : Span{row.name}});
  }
  return table;
}

Document trace_tables(const TraceView& view) {
  const KernelLabels labels = labels_for(view);
  Document document = describe_capture(view);
  const auto add = [&](const char* heading, Table table) {
    if (!table.rows.empty()) {
      append(document, {Heading{heading}, std::move(table)});
    }
  };
  if (view.lists_zones) {
    add("Zones", table_of(zone_rows(view), "zone", labels));
    return document;
  }
  add("Kernels", table_of(rows_of_a_call(view), "kernel", labels));
  if (view.table.overhead[Overhead::copy_or_fill] > 0ns) {
    const bool is_native = view.capture.format == CaptureFormat::ireeprof;
    document.emplace_back(line_of(fmt::format("This capture cannot tell copies from fills; {} can.",
                                              is_native ? "one from Tracy" : "a native profile"),
                                  Tone::muted));
  }
  if (std::ranges::any_of(view.table.rows, [](const KernelRow& row) { return !row.count; })) {
    document.emplace_back(line_of(
      "This log cannot tell dispatches apart, so a total is the busy time of all workers.", Tone::muted));
  }
  if (view.table.rows.empty()) {
    document.emplace_back(line_of(
      view.capture.zones.empty() ? "It holds no kernel." : "It holds no kernel. --zone '*' lists its zones.",
      Tone::caution));
  }
  add("Tags", table_of(tag_rows(view), "tag", labels));
  Table pools{{{"peak", Align::right},
               {"at the end", Align::right},
               {"allocations", Align::right},
               {"frees", Align::right},
               {"pool"}}};
  for (const MemoryPool& pool : view.capture.pools) {
    pools.rows.push_back({{format_size(pool.peak_bytes)},
                          {format_size(pool.live_bytes)},
                          {std::to_string(pool.allocations)},
                          {std::to_string(pool.frees)},
                          {pool.name}});
  }
  add("Memory", std::move(pools));
  return document;
}

Report trace_report(const TraceView& view) {
  Report report{.overview = trace_tables(view)};
  if (const Rows rows = rows_of_a_call(view); !view.lists_zones && !view.table.rows.empty()) {
    const Row& largest = rows.front();
    report.findings.push_back(
      {Line{{{"The largest part is "},
             labels_for(view)(largest.name),
             {fmt::format(", with {} of the time.", format_percent(largest.share.value_or(0)))}}}});
  }
  return report;
}

Json::Object all_fields(const Row& row) {
  return {{"name", row.name},
          {"count", to_json(row.count)},
          {"total_ns", to_json(row.total)},
          {"busy_ns", to_json(row.busy)},
          {"self_ns", to_json(row.self)},
          {"median_ns", to_json(row.median)},
          {"p95_ns", to_json(row.p95)},
          {"share", to_json(row.share)},
          {"tag", to_json(row.tag)}};
}

Json rows_json(const Rows& rows, const Strings& keys_left_out) {
  Json::Array items;
  for (const Row& row : rows) {
    Json::Object members = all_fields(row);
    std::erase_if(members, [&](const Json::Member& member) { return has(keys_left_out, member.key); });
    items.emplace_back(std::move(members));
  }
  return items;
}

Json trace_json(const TraceView& view) {
  const Capture& capture = view.capture;
  Json::Array pools;
  for (const MemoryPool& pool : capture.pools) {
    pools.emplace_back(Json::Object{{"name", pool.name},
                                    {"allocations", pool.allocations},
                                    {"frees", pool.frees},
                                    {"allocated_bytes", pool.allocated_bytes},
                                    {"peak_bytes", pool.peak_bytes},
                                    {"live_bytes", pool.live_bytes}});
  }
  return Json::Object{
    {"source", name_of(capture.format)},
    {"version", capture.version},
    {"iterations", view.table.iterations},
    {"complete", !describe_gaps(capture)},
    {"lost_events", capture.lost_events},
    {"unfinished_events", capture.unfinished_events},
    {"damage", capture.damage.empty() ? Json() : Json(capture.damage)},
    {"kernels", rows_json(kernel_rows(view), {"self_ns"})},
    {"overhead_ns", view.table.in_iterations ? overhead_to_json(view.table.overhead) : Json()},
    {"zones", rows_json(zone_rows(view), {"busy_ns", "share", "tag"})},
    {"tags", rows_json(tag_rows(view), {"busy_ns", "self_ns", "median_ns", "p95_ns", "tag"})},
    {"pools", std::move(pools)},
  };
}

std::string trace_csv(const TraceView& view) {
  std::vector<Strings> lines(1);
  std::ranges::transform(all_fields({}), std::back_inserter(lines.front()), &Json::Member::key);
  for (const Row& row : view.lists_zones ? zone_rows(view) : kernel_rows(view)) {
    std::ranges::transform(
      all_fields(row), std::back_inserter(lines.emplace_back()), [](const Json::Member& member) {
        return member.value.number() ? std::string(trim(member.value.dump())) : member.value.text();
      });
  }
  return render_csv(lines);
}

} // namespace

KernelLabels labels_for(const TraceView& view) {
  Strings names(view.table.rows.size());
  std::ranges::transform(view.table.rows, names.begin(), &KernelRow::name);
  return KernelLabels(names);
}

std::vector<Block> describe_capture(const TraceView& view) {
  const Capture& capture = view.capture;
  const std::string format = fmt::format("{} {}", name_of(capture.format), capture.version);
  std::vector<Block> blocks{
    Line{{{view.name, Tone::strong},
          {fmt::format(": {}, {}", trim(format), count_of(view.table.iterations, "iteration"))}}}};
  if (const auto gaps = describe_gaps(capture)) {
    blocks.emplace_back(line_of(fmt::format("Incomplete: {}.", *gaps), Tone::caution));
  }
  return blocks;
}

std::string render_trace(const TraceView& view, TraceFormat format, TextStyle style) {
  switch (format) {
  case TraceFormat::markdown:
    return render_markdown(trace_report(view));
  case TraceFormat::csv:
    return trace_csv(view);
  case TraceFormat::json:
    return trace_json(view).dump();
  case TraceFormat::chrome:
    return render_chrome_trace({&view});
  case TraceFormat::text:
    break;
  }
  return render_text(in_terminal_order(trace_report(view), Detail::everything), style);
}

} // namespace paceline
