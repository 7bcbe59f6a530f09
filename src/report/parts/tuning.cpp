#include "report/parts/tuning.hpp"

#include "base/json/json.hpp"
#include "plan/case.hpp"
#include "record/reading.hpp"
#include "report/parts/explanation.hpp"

namespace paceline {
namespace {

Span verdict_on(const Trial& trial) {
  switch (trial.status) {
  case TrialStatus::timed:
    return {"match"};
  case TrialStatus::unchecked:
    return {"unchecked", Tone::caution};
  case TrialStatus::wrong:
    return {"wrong", Tone::bad};
  case TrialStatus::failed:
    return {"failed", Tone::caution};
  case TrialStatus::same:
    return {"skipped", Tone::muted};
  case TrialStatus::untried:
    break;
  }
  return {"untried", Tone::muted};
}

Table trials_table(const Tuning& tuning) {
  std::vector<Trial> trials = tuning.tried;
  trials.push_back({.name = "(as given)", .status = TrialStatus::timed, .ratio = 1});
  std::ranges::stable_sort(trials, {}, [](const Trial& trial) {
    return std::tuple(!trial.ratio, trial.ratio.value_or(0), trial.status);
  });
  using enum Align;
  Table table{{{"change", right}, {"pairs", right}, {"output"}, {"candidate"}, {"reason", below}}};
  std::string last_reason;
  for (const Trial& trial : trials) {
    const bool is_given = trial.flags.empty() && trial.run_flags.empty();
    const bool has_won = !is_given && trial.flags == tuning.flags && trial.run_flags == tuning.run_flags;
    table.rows.push_back({{trial.ratio ? format_change(*trial.ratio) : ""},
                          {trial.pairs > 0 ? std::to_string(trial.pairs) : ""},
                          is_given ? Span() : verdict_on(trial),
                          {trial.name, has_won ? Tone::good : Tone::plain},
                          {trial.reason == last_reason ? "" : trial.reason, Tone::muted}});
    last_reason = is_given ? last_reason : trial.reason;
  }
  return table;
}

void add_wrong_ones(std::vector<Finding>& findings, const CaseResult& result, const Tuning& tuning) {
  for (const Trial& trial : tuning.tried) {
    if (trial.status == TrialStatus::wrong && !trial.command.empty()) {
      findings.push_back(
        {.sentence = {{{result.id + " "},
                       {"gives wrong outputs", Tone::caution},
                       {" with the candidate " + trial.name + "."}}},
         .notes = {line_of("If that is only rounding, --atol or --rtol can allow it.", Tone::muted)},
         .purpose = "To locate the fault",
         .command = trial.command});
    }
  }
}

std::string describe_confirmation(const Tuning& tuning) {
  return tuning.low && tuning.high
           ? fmt::format("{} in {}", format_change(*tuning.low, *tuning.high),
                         count_of(tuning.pairs, "fresh pair"))
           : fmt::format("no interval after {}", count_of(tuning.pairs, "fresh pair"));
}

Table costs_table(const CaseResult& given, const Tuning& tuning) {
  using enum Align;
  Table table{{{""}, {"as given", right}, {"tuned", right}}};
  if (tuning.given_time && tuning.tuned_time) {
    table.rows.push_back({{"latency"},
                          {format_duration(*tuning.given_time)},
                          {format_duration(*tuning.tuned_time), Tone::strong}});
  }
  // The framework was timed beside the case as given, and the machine's speed may have changed since.
  if (given.latency && given.yardstick && given.yardstick->median > 0ns) {
    const double gap = given.latency->median / given.yardstick->median;
    table.rows.push_back({{"against " + given.yardstick->runtime},
                          {format_change(gap)},
                          {format_change(gap * tuning.ratio.value_or(1))}});
  }
  for (const Metric metric :
       {Metric::compile_time, Metric::compile_memory, Metric::module_size, Metric::memory}) {
    const std::optional<double> before = value_of(given, metric);
    const std::optional<double> after = tuning.tuned ? value_of(*tuning.tuned, metric) : std::nullopt;
    if (before && after) {
      table.rows.push_back(
        {{replace_all(name_of(metric), "_", " ") + (metric == Metric::compile_time ? ", roughly" : "")},
         {format_metric(metric, *before)},
         {format_metric(metric, *after)}});
    }
  }
  return table;
}

// A JSON string is a TOML string too.
std::string toml_list(std::string_view key, const Strings& words) {
  std::string text = fmt::format("{} = [\n", key);
  for (const std::string& word : words) {
    text += fmt::format("  {},\n", json_string(word));
  }
  return text + "]";
}

void add_flags(Document& document, const Setup& given, const Tuning& tuning) {
  if (!tuning.flags.empty() && tuning.tuned) {
    append(document,
           {line_of("All the flags for iree-compile are:"),
            ShellCommand{shell_line(tuning.tuned->setup.flags)}, line_of("In a suite, add this target:"),
            Snippet{"[targets.tuned]\n" + toml_list("flags", tuning.target_flags)}});
  }
  for (const Flag& flag : FlagList(given.flags)) {
    if (FlagList(tuning.flags).value(flag.name())) {
      document.emplace_back(
        line_of(fmt::format("If the model's own `flags` have {}, remove it, as those override a target's.",
                            flag.text()),
                Tone::caution));
    }
  }
  if (!tuning.run_flags.empty()) {
    append(document, {line_of("For the runtime's flags, add this to the suite's model or device:"),
                      Snippet{toml_list("run_flags", tuning.run_flags)}});
  }
}

// "Nothing helped" is a finding, and so is kept for when it has been shown.
Line why_no_winner(const Tuning& tuning) {
  constexpr double k_smallest_gain = 1.03;
  const auto any_is = [&](TrialStatus status, double most_ratio = k_infinity) {
    return std::ranges::any_of(tuning.tried, [&](const Trial& trial) {
      return trial.status == status && trial.ratio.value_or(1) < most_ratio;
    });
  };
  if (any_is(TrialStatus::unchecked, 1 / k_smallest_gain) ||
      (any_is(TrialStatus::unchecked) && !any_is(TrialStatus::timed))) {
    return line_of("nothing is recommended, because the outputs could not be checked.", Tone::caution);
  }
  if (!tuning.complete) {
    return line_of("nothing has been shown to help so far.", Tone::caution);
  }
  if (tuning.ratio && tuning.low.value_or(0) < 1 / k_smallest_gain) {
    return line_of("nothing was shown to help. A larger --budget may tell.", Tone::caution);
  }
  if (!any_is(TrialStatus::timed) && !any_is(TrialStatus::same)) {
    return line_of("no candidate could be timed. Add your own with --try-flag.", Tone::caution);
  }
  return line_of("nothing helped.", Tone::strong);
}

Finding nothing_found(const CaseResult& result, const Tuning& tuning) {
  Finding finding{line_of(result.id + ": ")};
  append(finding.sentence, why_no_winner(tuning));
  if (tuning.ratio && tuning.low) {
    finding.notes = {line_of(fmt::format("The best candidate was {}. A gain counts only if all of that range "
                                         "lies beyond --threshold.",
                                         describe_confirmation(tuning)))};
  } else if (tuning.ratio) {
    finding.notes = {line_of(fmt::format("The best candidate got only {}, too few to confirm it.",
                                         count_of(tuning.pairs, "fresh pair")))};
  }
  return finding;
}

Finding winner_found(const CaseResult& result, const Tuning& tuning) {
  constexpr std::size_t k_most_flags_named = 2;
  Strings flags = tuning.flags;
  append(flags, tuning.run_flags);
  const std::string ending = result.verification.status == VerificationStatus::match
                               ? ", and its outputs still match."
                               : ", and its outputs match the untuned ones.";
  Line sentence{{{result.id + " is "}, {format_change(tuning.ratio.value_or(1)), Tone::good}}};
  append(sentence, flags.size() <= k_most_flags_named ? change_of_flags(" with", flags, ending)
                                                      : line_of(" with the tuned flags" + ending));
  return {.sentence = sentence,
          .notes = {line_of(fmt::format("It measured {}.", describe_confirmation(tuning)), Tone::muted)}};
}

void add_tuning(Report& report, const CaseResult& result, const Tuning& tuning) {
  append(report.details, {Heading{fmt::format("{}: a first look at {}, from {}", result.id,
                                              count_of(tuning.tried.size(), "candidate"),
                                              count_of(tuning.compiles, "compile"))},
                          trials_table(tuning)});
  if (tuning.has_winner()) {
    append(report.overview, {Heading{result.id + ": before and after tuning"}, costs_table(result, tuning)});
    add_flags(report.overview, result.setup, tuning);
    report.overview.emplace_back(SectionEnd());
  }
  Finding finding = tuning.has_winner() ? winner_found(result, tuning) : nothing_found(result, tuning);
  if (!is_cpu({.driver = result.setup.driver})) {
    finding.notes.push_back(
      line_of("The recipes for GPUs are untested. Add your own with --try-flag.", Tone::caution));
  }
  if (!tuning.complete) {
    const bool got_anywhere =
      std::ranges::count(tuning.tried, TrialStatus::untried, &Trial::status) < std::ssize(tuning.tried);
    finding.notes.push_back(
      line_of(got_anywhere ? "The search is unfinished. Run it again to go on, or raise --search-budget."
                           : "The search is unfinished. Its --search-budget must hold several compiles.",
              Tone::caution));
  }
  report.findings.push_back(std::move(finding));
}

std::string_view why_untuned(const CaseResult& result) {
  if (!result.latency) {
    return "it has no latency to improve on";
  }
  const Failure* const failure = result.failure();
  return failure != nullptr && failure->kind != ErrorKind::interrupted ? "it failed"
                                                                       : "the command ended first";
}

} // namespace

void add_tunings(Report& report, const Record& record) {
  for (const CaseResult& result : record.cases) {
    if (result.tuning) {
      add_tuning(report, result, *result.tuning);
    } else if (record.command == RecordKind::tune && result.outcome() != Outcome::skip) {
      report.overview.emplace_back(
        line_of(fmt::format("{} was not tuned, since {}.", result.id, why_untuned(result)), Tone::caution));
    }
  }
  for (const CaseResult& result : record.cases) {
    if (result.tuning) {
      add_wrong_ones(report.findings, result, *result.tuning);
    }
  }
}

} // namespace paceline
