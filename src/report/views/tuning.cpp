#include "report/views/tuning.hpp"

#include "base/json/json.hpp"
#include "plan/case.hpp"
#include "record/reading.hpp"

namespace paceline {
namespace {

std::string speed_up(double ratio) {
  return fmt::format("{:.2f}x", 1 / ratio);
}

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
  Table table{{{"speed", right}, {"pairs", right}, {"output"}, {"candidate"}, {"reason", below}}};
  std::string last_reason;
  for (const Trial& trial : trials) {
    const bool is_given = trial.flags.empty() && trial.run_flags.empty();
    const bool has_won = !is_given && trial.flags == tuning.flags && trial.run_flags == tuning.run_flags;
    table.rows.push_back({{trial.ratio ? speed_up(*trial.ratio) : ""},
                          {trial.pairs > 0 ? std::to_string(trial.pairs) : ""},
                          is_given ? Span() : verdict_on(trial),
                          {trial.name, has_won ? Tone::good : Tone::plain},
                          {trial.reason == last_reason ? "" : trial.reason, Tone::muted}});
    last_reason = is_given ? last_reason : trial.reason;
  }
  return table;
}

void add_wrong_ones(Document& document, const Tuning& tuning) {
  const std::size_t before = document.size();
  for (const Trial& trial : tuning.tried) {
    if (trial.status == TrialStatus::wrong && !trial.command.empty()) {
      append(document, {line_of(fmt::format("{} gives wrong outputs. To locate the fault, run:", trial.name),
                                Tone::bad),
                        Quote{"  " + trial.command}});
    }
  }
  if (document.size() > before) {
    document.emplace_back(line_of("If it is only rounding, --atol or --rtol can allow it.", Tone::muted));
  }
}

std::string describe_confirmation(const Tuning& tuning) {
  return tuning.low && tuning.high
           ? fmt::format("{} to {} in {}", speed_up(*tuning.high), speed_up(*tuning.low),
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
    table.rows.push_back({{"time over that of " + given.yardstick->runtime},
                          {fmt::format("{:.1f}x", gap)},
                          {fmt::format("{:.1f}x", gap * tuning.ratio.value_or(1))}});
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
  std::string text = fmt::format("  {} = [\n", key);
  for (const std::string& word : words) {
    text += fmt::format("    {},\n", json_string(word));
  }
  return text + "  ]";
}

void add_flags(Document& document, const Setup& given, const Tuning& tuning) {
  if (!tuning.flags.empty() && tuning.tuned) {
    const Strings& all = tuning.tuned->setup.flags;
    Strings quoted(all.size());
    std::ranges::transform(all, quoted.begin(), shell_quote);
    append(document, {line_of("The flags for iree-compile are:"), Quote{"  " + join(quoted, " \\\n  ")},
                      line_of("In a suite, that is:"),
                      Quote{"  [targets.tuned]\n" + toml_list("flags", tuning.target_flags)}});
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
    append(document, {line_of(fmt::format("The runtime needs {}.", shell_line(tuning.run_flags))),
                      line_of("In a suite, add this to the model or the device:"),
                      Quote{toml_list("run_flags", tuning.run_flags)}});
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
    return line_of("Nothing is recommended, because the outputs could not be checked.", Tone::caution);
  }
  if (!tuning.complete) {
    return line_of("Nothing has been shown to help so far.", Tone::caution);
  }
  if (tuning.ratio && tuning.low.value_or(0) < 1 / k_smallest_gain) {
    return line_of("Nothing was shown to help. A larger --budget may tell.", Tone::caution);
  }
  if (!any_is(TrialStatus::timed) && !any_is(TrialStatus::same)) {
    return line_of("No candidate could be timed. Add your own with --try-flag.", Tone::caution);
  }
  return line_of("Nothing helped.", Tone::strong);
}

void add_nothing_found(Document& document, const Tuning& tuning) {
  document.emplace_back(why_no_winner(tuning));
  if (tuning.ratio && tuning.low) {
    append(document, {line_of(fmt::format("The best candidate had {} the speed, {}.", speed_up(*tuning.ratio),
                                          describe_confirmation(tuning))),
                      line_of("A gain counts only once all of that range lies beyond --threshold.")});
  } else if (tuning.ratio) {
    document.emplace_back(line_of(fmt::format("The best candidate got only {}, too few to confirm it.",
                                              count_of(tuning.pairs, "fresh pair"))));
  }
}

void add_tuning(Document& document, const CaseResult& result, const Tuning& tuning) {
  append(document, {Heading{fmt::format("{}: a first look at {}, from {}", result.id,
                                        count_of(tuning.tried.size(), "candidate"),
                                        count_of(tuning.compiles, "compile"))},
                    trials_table(tuning)});
  if (result.verification.status == VerificationStatus::unchecked && !tuning.tried.empty()) {
    document.emplace_back(
      line_of("Outputs were compared only with those of the case as given.", Tone::muted));
  }
  add_wrong_ones(document, tuning);
  if (!is_cpu({.driver = result.setup.driver})) {
    document.emplace_back(
      line_of("The recipes for GPUs are untested. Add your own with --try-flag.", Tone::caution));
  }
  if (tuning.has_winner()) {
    append(document, {Heading{fmt::format("{}: {} as fast, {}", result.id, speed_up(tuning.ratio.value_or(1)),
                                          describe_confirmation(tuning)),
                              Tone::good},
                      costs_table(result, tuning)});
    add_flags(document, result.setup, tuning);
  } else {
    add_nothing_found(document, tuning);
  }
  if (!tuning.complete) {
    const bool got_anywhere =
      std::ranges::count(tuning.tried, TrialStatus::untried, &Trial::status) < std::ssize(tuning.tried);
    document.emplace_back(
      line_of(got_anywhere ? "The search is unfinished. Run it again to go on, or raise --search-budget."
                           : "The search is unfinished. Its --search-budget must hold several compiles.",
              Tone::caution));
  }
  document.emplace_back(SectionEnd());
}

} // namespace

void add_tunings(Document& document, const Record& record) {
  for (const CaseResult& result : record.cases) {
    if (result.tuning) {
      add_tuning(document, result, *result.tuning);
    } else if (record.command == RecordKind::tune && result.outcome() != Outcome::skip) {
      document.emplace_back(line_of(
        fmt::format("{} was not tuned, {}.", result.id,
                    result.latency ? "as the command ended first" : "since it has no latency to improve on"),
        Tone::caution));
    }
  }
}

} // namespace paceline
