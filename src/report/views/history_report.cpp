#include "report/views/history_report.hpp"

#include "base/enum.hpp"
#include "base/json/fields.hpp"
#include "report/findings/changes.hpp"

namespace paceline {
namespace {

std::string label_of(const HistoryPoint& moment) {
  const bool is_hash = moment.revision.size() >= 40;
  const std::string revision = is_hash ? moment.revision.substr(0, 10) : moment.revision;
  return moment.version.empty() || moment.version == moment.revision
           ? revision
           : fmt::format("{} (IREE {})", revision, moment.version);
}

Span change_span(const HistoryStep& step) {
  const Tone tone = step.ratio > 1 ? Tone::bad : Tone::good;
  return {format_change(step.ratio, step.metric), step.accepted ? Tone::muted : tone};
}

Table steps_table(const Timeline& timeline, std::span<const HistoryStep> group, bool names_machines) {
  Table table{{{"change"},
               {"metric"},
               {"case"},
               {"machine"},
               {"against"},
               {"what else changed", Align::below},
               {"accepted", Align::below}}};
  for (const HistoryStep& step : group) {
    const CaseHistory& history = timeline.cases[step.case_index];
    table.rows.push_back({change_span(step),
                          {std::string(name_of(step.metric))},
                          {history.name},
                          {names_machines ? history.machine : ""},
                          {label_of(timeline.moments[step.before])},
                          {step.setup_change, Tone::muted},
                          {step.accepted ? "accepted: " + *step.accepted : "", Tone::muted}});
  }
  return table;
}

// The largest step that no one has accepted stands for the revision.
Finding finding_of_revision(const Timeline& timeline, std::span<const HistoryStep> group,
                            bool names_machines) {
  const auto open = std::ranges::find(group, std::optional<std::string>(), &HistoryStep::accepted);
  const HistoryStep& step = open != group.end() ? *open : group.front();
  const CaseHistory& history = timeline.cases[step.case_index];
  Finding finding{
    Line{{{subject_of(step.metric, history.name) + (names_machines ? " on " + history.machine : "") + " is "},
          change_span(step),
          {fmt::format(" in {} than in {}{}.", label_of(timeline.moments[step.after]),
                       label_of(timeline.moments[step.before]),
                       group.size() > 1
                         ? fmt::format(", and the table has {}", count_of(group.size() - 1, "more step"))
                         : "")}}}};
  if (!step.setup_change.empty()) {
    finding.notes.push_back(line_of("What else changed: " + step.setup_change));
  }
  if (step.accepted) {
    finding.notes.push_back(line_of("This was accepted: " + *step.accepted, Tone::muted));
  } else {
    finding.purpose = "To find the version that did it";
    finding.command = step.next_command;
  }
  return finding;
}

} // namespace

Report steps_report(const Timeline& timeline, const std::vector<HistoryStep>& steps) {
  const bool names_machines = std::ranges::any_of(
    timeline.cases, [&](const CaseHistory& one) { return one.machine != timeline.cases.front().machine; });
  Report report{.totals = line_of(fmt::format("{} in {} over {}", count_of(steps.size(), "step"),
                                              count_of(timeline.cases.size(), "case"),
                                              count_of(timeline.moments.size(), "revision")))};
  if (steps.empty()) {
    report.overview = {
      line_of("Unless a change is very large, it shows only once three revisions have it.", Tone::muted)};
  }
  for (auto first = steps.begin(); first != steps.end();) {
    const auto last =
      std::find_if(first, steps.end(), [&](const HistoryStep& step) { return step.after != first->after; });
    report.findings.push_back(finding_of_revision(timeline, {first, last}, names_machines));
    if (last - first > 1) {
      append(report.overview, {Heading{"Since " + label_of(timeline.moments[first->after])},
                               steps_table(timeline, {first, last}, names_machines)});
    }
    first = last;
  }
  return report;
}

std::string render_steps_json(const Timeline& timeline, const std::vector<HistoryStep>& steps) {
  Json::Array items;
  for (const HistoryStep& step : steps) {
    const CaseHistory& history = timeline.cases[step.case_index];
    items.emplace_back(Json::Object{{"case", history.name},
                                    {"machine", history.machine},
                                    {"metric", name_of(step.metric)},
                                    {"before", timeline.moments[step.before].revision},
                                    {"after", timeline.moments[step.after].revision},
                                    {"ratio", step.ratio},
                                    {"setup_change", step.setup_change},
                                    {"accepted", to_json(step.accepted)},
                                    {"command", step.next_command},
                                    {"before_version", timeline.moments[step.before].version},
                                    {"after_version", timeline.moments[step.after].version}});
  }
  return Json(Json::Object{{"steps", std::move(items)}}).dump();
}

} // namespace paceline
