#include "report/views/history_report.hpp"

#include "base/enum.hpp"
#include "base/json/fields.hpp"
#include "report/views/compare_report.hpp"

namespace paceline {
namespace {

std::string label_of(const HistoryPoint& moment) {
  const bool is_hash = moment.revision.size() >= 40;
  const std::string revision = is_hash ? moment.revision.substr(0, 10) : moment.revision;
  return moment.version.empty() || moment.version == moment.revision
           ? revision
           : fmt::format("{} (IREE {})", revision, moment.version);
}

void add_steps_of_revision(Document& document, const Timeline& timeline, std::span<const HistoryStep> group,
                           bool names_machines) {
  Table table{{{"change", Align::right},
               {"metric"},
               {"case"},
               {"machine"},
               {"against"},
               {"what else changed", Align::left, true},
               {"accepted"}}};
  for (const HistoryStep& step : group) {
    const CaseHistory& history = timeline.cases[step.case_index];
    const Tone tone = step.ratio > 1 ? Tone::bad : Tone::good;
    table.rows.push_back({{format_change(step.ratio), step.accepted ? Tone::muted : tone},
                          {std::string(name_of(step.metric))},
                          {history.name},
                          {names_machines ? history.machine : ""},
                          {label_of(timeline.moments[step.before])},
                          {step.setup_change, Tone::muted},
                          {step.accepted.value_or(""), Tone::muted}});
  }
  append(document, {Heading{"Since " + label_of(timeline.moments[group.front().after])}, std::move(table)});
  if (const auto open = std::ranges::find(group, std::optional<std::string>(), &HistoryStep::accepted);
      open != group.end()) {
    document.emplace_back(Quote{open->next_command});
  }
}

} // namespace

Document steps_report(const Timeline& timeline, const std::vector<HistoryStep>& steps) {
  const bool names_machines = std::ranges::any_of(
    timeline.cases, [&](const CaseHistory& one) { return one.machine != timeline.cases.front().machine; });
  Document document;
  for (auto first = steps.begin(); first != steps.end();) {
    const auto last =
      std::find_if(first, steps.end(), [&](const HistoryStep& step) { return step.after != first->after; });
    add_steps_of_revision(document, timeline, {first, last}, names_machines);
    first = last;
  }
  append(
    document,
    {SectionEnd{}, line_of(fmt::format(
                     "{} in {} over {}{}", count_of(steps.size(), "step"),
                     count_of(timeline.cases.size(), "case"), count_of(timeline.moments.size(), "revision"),
                     steps.empty() ? "; short of a cliff, a new level needs three revisions or more" : ""))});
  return document;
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
