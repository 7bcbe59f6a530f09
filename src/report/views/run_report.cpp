#include "report/views/run_report.hpp"

#include "base/enum.hpp"
#include "record/reading.hpp"
#include "report/findings/findings.hpp"
#include "report/findings/rerun.hpp"
#include "report/parts/case_parts.hpp"
#include "report/parts/fault.hpp"
#include "report/parts/floors.hpp"
#include "report/parts/kernels.hpp"
#include "report/parts/ranking.hpp"
#include "report/parts/scaling.hpp"
#include "report/parts/tuning.hpp"
#include "report/parts/warnings.hpp"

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
               {"a call is", right},
               {"95% interval", left, true},
               {"rounds", right},
               {"added to the job", right},
               {"stored", right}}};
  for (const TraceCost& cost : result.trace_costs) {
    table.rows.push_back({{cost.source},
                          {format_change(cost.ratio)},
                          {cost.low && cost.high ? format_change(*cost.low, *cost.high) : ""},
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

std::string against_yardstick(const CaseResult& result) {
  if (!result.latency || !result.yardstick || result.yardstick->median <= 0ns) {
    return {};
  }
  return format_change(result.latency->median / result.yardstick->median);
}

void add_hint_to_tune(std::vector<Finding>& findings, const Record& record) {
  const auto lag_of = [](const CaseResult& result) {
    const bool is_timed = result.latency && result.yardstick && result.yardstick->median > 0ns &&
                          !result.measured_on && !result.setup.is_prebuilt;
    return is_timed ? result.latency->median / result.yardstick->median : 0;
  };
  const auto worst = std::ranges::max_element(record.cases, {}, lag_of);
  if (record.command != RecordKind::run || worst == record.cases.end() || lag_of(*worst) <= 2) {
    return;
  }
  Record tuning{.command = RecordKind::tune, .arguments = record.arguments, .shard = record.shard};
  tuning.cases.resize(record.cases.size());
  findings.push_back(
    {.sentence = {{{worst->id + " is "},
                   {format_change(lag_of(*worst)), Tone::caution},
                   {fmt::format(" in IREE than in {}.", worst->yardstick.value_or(Yardstick()).runtime)}}},
     .purpose = "To look for faster flags",
     .command = rerun_command(tuning, *worst, {})});
}

void add_hint_to_check(Document& document, const Record& record) {
  const auto has_no_reference = [](const CaseResult& result) {
    const Verification& verification = result.verification;
    return result.latency && verification.status == VerificationStatus::unchecked &&
           !verification.reference && (!verification.reason || contains(*verification.reason, "--expected"));
  };
  if (std::ranges::any_of(record.cases, has_no_reference) && !record.fail_on_unchecked) {
    document.emplace_back(
      line_of("An output is unchecked until --expected or --reference says what is right.", Tone::muted));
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
    {against_yardstick(result)},
    largest_error_span(result),
    {measurement && result.latency ? fmt::format("{:.1f}", measurement->cores_used) : ""},
    {memory ? format_metric(Metric::memory, *memory) : ""},
    compile ? describe_compile(*compile) : Span{},
    {compile ? format_size(compile->module_bytes) : ""},
    {compile && compile->dispatch_count ? std::to_string(*compile->dispatch_count) : ""},
    {compile && compile->copy_count > 0U ? std::to_string(compile->copy_count.value_or(0)) : ""},
    {result.reason.value_or(""), Tone::muted},
  };
}

Table cases_table(const Record& record) {
  using enum Align;
  Table table{{{"case"},
               {"result"},
               {"output"},
               {"latency", right},
               {"95% interval"},
               {"rate", right},
               {"kernel time", right, true},
               {"limits"},
               {yardstick_title(record), right, true},
               {"against " + yardstick_title(record), right},
               {"max error", right, true},
               {"cores", right, true},
               {"memory", right, true},
               {"compile", right, true},
               {"module", right, true},
               {"dispatches", right, true},
               {"copies", right, true},
               {"reason", below}}};
  std::ranges::transform(record.cases, std::back_inserter(table.rows), case_row);
  return table;
}

} // namespace

Report run_report(const Record& record) {
  Report report{
    .totals = outcome_totals(record), .findings = findings_of(record), .overview = {cases_table(record)}};
  add_note_on_memory(report.overview, record,
                     [](const CaseResult& result) { return value_of(result, Metric::memory).has_value(); });
  add_hint_to_check(report.overview, record);
  add_hint_to_tune(report.findings, record);
  add_scaling(report.overview, record);
  std::vector<const CaseResult*> results;
  for (const CaseResult& result : record.cases) {
    results.push_back(&result);
    // Where the time goes is what a run of one case, or one with --explain, was asked for.
    const bool is_asked_for = !result.tuning && (record.cases.size() == 1 || has_work(result));
    add_kernels(is_asked_for ? report.overview : report.details, result);
    add_trace_cost(report.overview, result);
    add_fault(report.overview, result);
    add_failure_section(report.details, result);
    if (result.trace && result.trace->file) {
      append(report.overview,
             {SectionEnd{}, Line{{{"The full trace is in "}, path_span(*result.trace->file)}}});
    }
    if (const std::optional<Finding> gain = where_to_gain(result); gain && is_asked_for) {
      report.findings.push_back(*gain);
    }
  }
  add_tunings(report, record);
  append(report.findings, fastest_targets(record));
  report.warnings = warnings_about(results);
  return report;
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
