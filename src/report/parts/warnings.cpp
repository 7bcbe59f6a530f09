#include "report/parts/warnings.hpp"

#include "report/parts/case_parts.hpp"
#include "report/parts/groups.hpp"

namespace paceline {
namespace {

Strings warnings_once_tuned(const CaseResult& result) {
  Strings warnings;
  for (const std::string& warning :
       result.tuning&& result.tuning->tuned ? result.tuning->tuned->warnings : Strings()) {
    if (!has(result.warnings, warning)) {
      warnings.push_back("once tuned, " + warning);
    }
  }
  return warnings;
}

Strings warnings_of(const CaseResult& result) {
  Strings warnings = result.warnings;
  // That a model without expectations is unchecked is no news.
  if (const Verification& verification = result.verification;
      verification.reference && verification.reason && !result.conformance) {
    warnings.push_back(*verification.reason);
  }
  for (const std::string& diagnostic : result.compile ? result.compile->diagnostics : Strings{}) {
    warnings.push_back(contains(diagnostic, "error: ")
                         ? "iree-compile succeeded despite an error, so a flag may have had no effect: " +
                             diagnostic
                         : "iree-compile: " + diagnostic);
  }
  if (result.profile && result.profile->status != ProfileStatus::complete) {
    const bool partial = result.profile->status == ProfileStatus::partial;
    warnings.push_back(
      fmt::format("{} kernel table: {}", partial ? "incomplete" : "no", result.profile->reason));
  }
  append(warnings, warnings_once_tuned(result));
  if (result.trace && !result.trace->file) {
    warnings.push_back("no full trace: " + result.trace->reason);
  }
  for (const LimitResult& limit : result.limits) {
    if (!limit.repeats.empty() && limit.status == LimitStatus::within) {
      warnings.push_back(fmt::format(
        "{} was {} at first, over the limit of {} from its history, but {} when measured again",
        name_of(limit.metric), format_metric(limit.metric, limit.value.value_or(0)),
        format_metric(limit.metric, limit.bound), format_metric(limit.metric, limit.repeats.back())));
    }
    if (limit.status == LimitStatus::undecided) {
      warnings.push_back(
        fmt::format("{} is {}, too close to the limit of {} to tell; a larger --budget may decide it",
                    name_of(limit.metric), format_metric(limit.metric, limit.value.value_or(0)),
                    format_metric(limit.metric, limit.bound)));
    }
  }
  return warnings;
}

// Those that only base has are marked as such.
std::vector<std::pair<std::string, std::string>> ids_and_warnings(const CaseResult& result) {
  std::vector<std::pair<std::string, std::string>> all;
  const Strings own = warnings_of(result);
  for (const std::string& warning : own) {
    all.emplace_back(result.id, warning);
  }
  for (const std::string& warning : result.base() != nullptr ? warnings_of(*result.base()) : Strings()) {
    if (!has(own, warning)) {
      all.emplace_back(warning.starts_with(k_busy_host) ? result.id : result.id + " (base)", warning);
    }
  }
  return all;
}

} // namespace

Item warning_item(const Strings& ids, std::string warning) {
  return {Line{{{list_ids(ids) + ": ", Tone::strong}, {std::move(warning)}}}};
}

Document warnings_about(const std::vector<const CaseResult*>& results) {
  Groups<std::string> ids_by_warning;
  Strings disturbed;
  bool has_disturbed_yardstick = false;
  for (const CaseResult* result : results) {
    for (const auto& [id, warning] : ids_and_warnings(*result)) {
      if (!warning.starts_with(k_busy_host)) {
        ids_by_warning.add(replace_all(warning, "\n", "; "), id); // an error's advice has a line of its own
      } else if (disturbed.empty() || disturbed.back() != id) {
        disturbed.push_back(id);
        has_disturbed_yardstick = has_disturbed_yardstick || result->yardstick.has_value();
      }
    }
  }
  Document document;
  for (const auto& [warning, ids] : ids_by_warning) {
    document.emplace_back(warning_item(ids, warning));
  }
  if (!disturbed.empty()) { // its figure differs from case to case, and would make a line of each
    document.emplace_back(warning_item(
      disturbed,
      fmt::format("{} with other work, which adds noise{}", k_busy_host,
                  has_disturbed_yardstick ? " and can make the framework's time far too long" : "")));
  }
  return document;
}

} // namespace paceline
