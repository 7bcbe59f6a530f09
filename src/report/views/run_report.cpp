#include "report/views/run_report.hpp"

#include "base/enum.hpp"
#include "record/reading.hpp"
#include "report/views/case_parts.hpp"
#include "report/views/kernels.hpp"
#include "report/views/ranking.hpp"
#include "report/views/scaling.hpp"
#include "report/views/tuning.hpp"

namespace paceline {
namespace {

Span describe_compile(const Compilation& compile) {
  if (compile.cached || !compile.time) {
    return {compile.cached ? "cached" : "", Tone::muted};
  }
  return {fmt::format("{:.1f} s", compile.time->count())};
}

Span describe_limits(const std::vector<LimitResult>& limits) {
  for (const auto& [status, tone] : {std::pair(LimitStatus::exceeded, Tone::bad),
                                     {LimitStatus::undecided, Tone::caution},
                                     {LimitStatus::within, Tone::plain}}) {
    if (const auto limit = std::ranges::find(limits, status, &LimitResult::status); limit != limits.end()) {
      const bool is_clear = limits.size() == 1 && limit->metric == Metric::latency;
      return {fmt::format("{}{}", name_of(status),
                          is_clear ? " " + format_metric(limit->metric, limit->bound) : ""),
              tone};
    }
  }
  return {};
}

void add_trace_cost(Document& document, const CaseResult& result) {
  using enum Align;
  Table table{{{"capture"},
               {"slowdown", right},
               {"95% interval"},
               {"rounds", right},
               {"added to the job", right},
               {"stored", right}}};
  for (const TraceCost& cost : result.trace_costs) {
    table.rows.push_back(
      {{cost.source},
       {fmt::format("{:.2f}x", cost.ratio)},
       {cost.low && cost.high ? fmt::format("{:.2f} to {:.2f}", *cost.low, *cost.high) : ""},
       {std::to_string(cost.rounds)},
       {fmt::format("{:.2f} s", cost.added.count())},
       {format_size(cost.bytes)}});
  }
  if (!table.rows.empty()) {
    document.emplace_back(Heading{fmt::format("{}: the cost of a capture, against plain runs", result.id)});
    document.emplace_back(std::move(table));
  }
}

// The runtimes that the cases were timed against.
std::string yardstick_title(const Record& record) {
  Strings runtimes;
  for (const CaseResult& result : record.cases) {
    if (result.yardstick && !has(runtimes, result.yardstick->runtime)) {
      runtimes.push_back(result.yardstick->runtime);
    }
  }
  return runtimes.size() == 1 ? runtimes.front() : "yardstick";
}

// Above 1, IREE is the slower one.
std::string ratio_to_yardstick(const CaseResult& result) {
  if (!result.latency || !result.yardstick || result.yardstick->median <= 0ns) {
    return {};
  }
  const double ratio = result.latency->median / result.yardstick->median;
  return ratio < 0.1 ? fmt::format("{:.2g}x", ratio) : fmt::format("{:.{}f}x", ratio, ratio < 9.95 ? 2 : 0);
}

void add_hint_to_tune(Document& document, const Record& record) {
  const auto lags = [](const CaseResult& result) {
    return result.latency && result.yardstick && result.latency->median > 2 * result.yardstick->median;
  };
  if (record.command == RecordKind::run && std::ranges::any_of(record.cases, lags)) {
    document.emplace_back(line_of(
      "A framework is over twice as fast here. `paceline tune` looks for better flags.", Tone::muted));
  }
}

std::vector<Span> case_row(const CaseResult& result) {
  const auto& measurement = result.measurement;
  const auto& compile = result.compile;
  const std::optional<double> memory = value_of(result, Metric::memory);
  return {
    result.measured_on ? Span{fmt::format("{} ON {}", result.id, *result.measured_on), Tone::caution}
                       : Span{result.id},
    outcome_span(result.outcome()),
    verification_span(result),
    {result.latency ? format_duration(result.latency->median) : "", Tone::strong},
    {result.latency ? describe_spread(*result.latency) : ""},
    {describe_rate(result)},
    {result.kernel_time ? format_duration(result.kernel_time->median) : ""},
    describe_limits(result.limits),
    {result.yardstick ? format_duration(result.yardstick->median) : ""},
    {ratio_to_yardstick(result)},
    {measurement && result.latency ? fmt::format("{:.1f}", measurement->cores_used) : ""},
    {memory ? format_metric(Metric::memory, *memory) : ""},
    compile ? describe_compile(*compile) : Span{},
    {compile ? format_size(compile->module_bytes) : ""},
    {compile && compile->dispatch_count ? std::to_string(*compile->dispatch_count) : ""},
    {compile && compile->copy_count > 0U ? std::to_string(compile->copy_count.value_or(0)) : ""},
    {result.reason.value_or(""), Tone::muted},
  };
}

} // namespace

Report run_report(const Record& record) {
  using enum Align;
  Table table{{{"case"},
               {"result"},
               {"output"},
               {"latency", right},
               {"95% interval", left, true},
               {"rate", right},
               {"kernel time", right},
               {"limits"},
               {yardstick_title(record), right},
               {"ratio", right},
               {"cores", right, true},
               {"memory", right, true},
               {"compile", right, true},
               {"module", right, true},
               {"dispatches", right, true},
               {"copies", right, true},
               {"reason", left, true}}};
  std::vector<const CaseResult*> results;
  Strings machines;
  Document document;
  for (const CaseResult& result : record.cases) {
    add_kernels(document, result);
    if (result.trace && result.trace->file) {
      document.emplace_back(line_of("the full trace is in " + *result.trace->file, Tone::muted));
    }
    add_trace_cost(document, result);
    table.rows.push_back(case_row(result));
    results.push_back(&result);
    if (!has(machines, result.machine)) {
      machines.push_back(result.machine);
    }
  }
  Document overview;
  if (const auto& head = record.toolchains.head; head && !results.empty()) {
    overview = {
      line_of(fmt::format("{} on {}", describe_toolchain(*head), join(machines, "; ")), Tone::strong),
      std::move(table)};
  }
  add_note_on_memory(overview, record,
                     [](const CaseResult& result) { return value_of(result, Metric::memory).has_value(); });
  add_hint_to_tune(overview, record);
  add_scaling(overview, record);
  add_ranking(overview, record);
  add_tunings(overview, record);
  return {outcome_totals(record), problems_of(results, record), std::move(overview), std::move(document)};
}

std::string render_commands(const Record& record) {
  std::string script;
  for (const CaseResult& result : record.cases) {
    for (const CaseResult* side : {result.base(), &result}) {
      if (side != nullptr && !side->commands.empty()) {
        script += fmt::format("{}# {}{}\n{}\n", script.empty() ? "" : "\n",
                              replace_all(printable(side->id), "\n", " "), side != &result ? " (base)" : "",
                              join(side->commands, "\n"));
      }
    }
  }
  return script;
}

} // namespace paceline
