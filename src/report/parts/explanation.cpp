#include "report/parts/explanation.hpp"

#include "base/enum.hpp"

namespace paceline {
namespace {

std::string whole_percent(double fraction) {
  return fmt::format("{:.0f}%", 100 * std::clamp(fraction, 0.0, 1.0));
}

const Explanation* search_for_flags(const CaseResult& result) {
  if (!result.explanation || result.base() == nullptr || result.base()->failure() != nullptr) {
    return nullptr;
  }
  const Explanation& explanation = *result.explanation;
  const bool blames_source =
    explanation.tried.empty() && explanation.fault && explanation.fault->blame == Blame::source;
  return blames_source ? nullptr : &explanation;
}

Line cure_of(const CaseResult& result, const Explanation& explanation) {
  if (explanation.tried.empty()) {
    return line_of("No flag was tried.", Tone::caution);
  }
  if (explanation.flags.empty() && explanation.untried > 0U) {
    return line_of("No cure was found before the search ended.", Tone::caution);
  }
  if (explanation.flags.empty()) {
    return line_of(result.failure() != nullptr ? "No flag that was tried cures it."
                                               : "No flag that was tried wins back half of the loss.",
                   Tone::caution);
  }
  // A flag in which the sides differ may be one that head has, or one that it lacks.
  const auto head_has = [&](const std::string& flag) {
    return has(result.setup.flags, flag) || has(result.setup.run_flags, flag);
  };
  std::string_view verb = "Adding";
  if (explanation.undo) {
    verb =
      std::ranges::all_of(explanation.flags, head_has) ? "Leaving out" : "Going back to base's setting of";
  }
  return change_of_flags(
    verb, explanation.flags,
    result.failure() != nullptr
      ? " cures it."
      : fmt::format(" wins back {} of the loss.", whole_percent(explanation.restored.value_or(0))));
}

} // namespace

Line change_of_flags(std::string_view verb, const Strings& flags, std::string effect) {
  Line line = line_of(std::string(verb));
  for (const std::string& flag : flags) {
    append(line.spans, {{" "}, {shell_quote(flag), Tone::literal}});
  }
  line.spans.push_back({std::move(effect)});
  return line;
}

std::vector<Line> conclusions_of_search(const CaseResult& result) {
  const Explanation* const explanation = search_for_flags(result);
  if (explanation == nullptr) {
    return {};
  }
  std::vector<Line> lines;
  if (explanation->cause == Culprit::unknown && explanation->flags.empty()) {
    lines.push_back(line_of("It is not known whether the compiler or the runtime is the cause."));
  } else if (explanation->cause == Culprit::both) {
    lines.push_back(line_of("Both the compiler and the runtime contribute."));
  } else if (explanation->cause == Culprit::compiler || explanation->cause == Culprit::runtime) {
    lines.push_back(line_of(fmt::format("The cause is in IREE's {}.", name_of(explanation->cause))));
  }
  lines.push_back(cure_of(result, *explanation));
  if (explanation->untried > 0U) {
    lines.push_back(line_of(fmt::format("--search-budget or an interrupt left at least {} untried.",
                                        count_of(explanation->untried.value_or(0), "candidate")),
                            Tone::caution));
  }
  return lines;
}

void add_experiments(Document& document, const CaseResult& result) {
  if (search_for_flags(result) == nullptr) {
    return;
  }
  const Explanation& explanation = *search_for_flags(result);
  Table table{{{"wins back", Align::right}, {"change"}, {"outcome", Align::below}}};
  std::map<std::string, std::size_t> alike; // by their reason
  for (const Experiment& experiment : explanation.tried) {
    ++alike[experiment.reason];
  }
  for (const Experiment& experiment : explanation.tried) {
    const std::size_t count = experiment.restored ? 1 : std::exchange(alike[experiment.reason], 0);
    if (count > 0) {
      table.rows.push_back(
        {{experiment.restored && explanation.untried ? whole_percent(*experiment.restored) : "-"},
         {count > 1 ? fmt::format("{} and {} more", shorten(experiment.change, 40), count - 1)
                    : experiment.change},
         {shorten(experiment.reason, 160), Tone::muted}});
    }
  }
  if (!table.rows.empty()) {
    append(document, {Heading{result.id + ": what --explain tried"}, std::move(table)});
  }
}

} // namespace paceline
