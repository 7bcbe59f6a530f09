#include "record/comparison.hpp"

#include "base/enum.hpp"
#include "record/outcome.hpp"
#include "record/reading.hpp"
#include "stats/series.hpp"

namespace paceline {
namespace {

std::string only_in(const Strings& flags, const Strings& others) {
  Strings own;
  std::ranges::copy_if(flags, std::back_inserter(own),
                       [&](const std::string& flag) { return !has(others, flag); });
  return join(own, " ");
}

std::vector<SetupChange> differences_of(const CaseResult& base, const CaseResult& head,
                                        std::map<std::string, ToolchainRecord> toolchains) {
  std::vector<SetupChange> changes;
  const auto add = [&](const char* what, const std::string& before, const std::string& after) {
    if (before != after) {
      changes.push_back({what, before, after});
    }
  };
  // The hash decides. It is shown only where the names are equal.
  const auto add_hashed = [&](const char* what, std::string Setup::* hash, const std::string& before,
                              const std::string& after) {
    if (const std::string &ours = base.setup.*hash, &theirs = head.setup.*hash;
        !ours.empty() && !theirs.empty() && ours != theirs) {
      add(what, before != after ? before : ours.substr(0, 10),
          before != after ? after : theirs.substr(0, 10));
    }
  };
  add_hashed("compiler", &Setup::compiler_sha256, toolchains["base"].version, toolchains["head"].version);
  add_hashed("runtime", &Setup::runtime_sha256, toolchains["base"].runtime_version,
             toolchains["head"].runtime_version);
  add("flags", only_in(base.setup.flags, head.setup.flags), only_in(head.setup.flags, base.setup.flags));
  add("run flags", only_in(base.setup.run_flags, head.setup.run_flags),
      only_in(head.setup.run_flags, base.setup.run_flags));
  add("import flags", join(base.setup.import_flags, " "), join(head.setup.import_flags, " "));
  add_hashed("source", &Setup::source_sha256, "", "");
  add_hashed("inputs", &Setup::inputs_sha256, join(base.setup.inputs, " "), join(head.setup.inputs, " "));
  if (!base.setup.function.empty() && !head.setup.function.empty()) {
    add("function", base.setup.function, head.setup.function);
  }
  const auto device_of = [&](const CaseResult& side) {
    return base.setup.driver != head.setup.driver || side.setup.driver.empty()
             ? side.setup.driver
             : side.id.substr(side.id.rfind('/') + 1);
  };
  add("device", device_of(base), device_of(head));
  add("machine", base.machine, head.machine);
  constexpr double k_telling_cores = 0.5;
  if (base.measurement && head.measurement &&
      std::abs(base.measurement->cores_used - head.measurement->cores_used) > k_telling_cores) {
    add("cores used", fmt::format("{:.1f}", base.measurement->cores_used),
        fmt::format("{:.1f}", head.measurement->cores_used));
  }
  return changes;
}

double ratio_of(double base, double head) {
  return base == head ? 1 : head / base;
}

// Too few samples for an interval still have a range.
std::optional<Interval> range_of(const Reading& reading) {
  if (reading.interval || reading.samples.size() < 3) {
    return reading.interval;
  }
  return Interval{std::ranges::min(reading.samples), std::ranges::max(reading.samples)};
}

Comparison compare_stored(const Reading& base, const Reading& head, Metric metric, const VerdictRule& rule) {
  Comparison comparison{.metric = metric,
                        .ratio = ratio_of(base.value, head.value),
                        .interleaved = false,
                        .base = base.value,
                        .head = head.value};
  const auto before = range_of(base);
  const auto after = range_of(head);
  if (before && after) {
    const Interval ratios{ratio_of(before->high, after->low), ratio_of(before->low, after->high)};
    comparison.verdict = verdict_of(ratios, rule);
    comparison.low = ratios.low;
    comparison.high = ratios.high;
  }
  return comparison;
}

// Without what belongs to the command that stored it.
CaseResult alone(CaseResult result) {
  if (result.failure && result.failure->stage == Stage::limit) { // limits are for `run`
    result.outcome = Outcome::pass;
    result.failure.reset();
  }
  if (result.failure) { // these are in another folder
    result.failure->log.reset();
  }
  result.repro.reset();
  result.limits.clear();
  result.base.reset();
  result.comparisons.clear();
  result.kernel_changes.clear();
  result.differences.clear();
  result.kernel_share.reset();
  result.explanation.reset();
  return result;
}

void add_stored_comparisons(CaseResult& result, const CaseResult& before, const std::vector<Metric>& metrics,
                            const VerdictRule& rule) {
  for (const Metric metric : metrics) {
    const auto base = reading_of(before, metric);
    const auto head = reading_of(result, metric);
    if (!is_exact(metric) && base && head) {
      result.comparisons.push_back(compare_stored(*base, *head, metric, rule));
    } else if (!is_exact(metric) && before.outcome == Outcome::pass && result.outcome == Outcome::pass) {
      set_failure(
        result, Stage::measure,
        {ErrorKind::bad_input,
         fmt::format("{} is not stored for both sides, so it cannot be compared", name_of(metric))});
    }
  }
}

} // namespace

Comparison comparison_of(const PairedSampler& pairs, Metric metric) {
  const PairedTest& test = pairs.test();
  Comparison comparison{.metric = metric,
                        .verdict = test.verdict(),
                        .ratio = test.ratio(),
                        .pairs = test.pairs(),
                        .base = median(pairs.base_samples()),
                        .head = median(pairs.head_samples())};
  if (const auto interval = test.interval()) {
    comparison.low = interval->low;
    comparison.high = interval->high;
  }
  return comparison;
}

void attach_base(CaseResult& head, CaseResult base, const std::map<std::string, ToolchainRecord>& toolchains,
                 const std::vector<Metric>& gated) {
  head.differences = differences_of(base, head, toolchains);
  for (const Metric metric : k_metrics) {
    if (!is_exact(metric)) {
      continue;
    }
    const auto before = value_of(base, metric);
    const auto after = value_of(head, metric);
    if (before && after) {
      const double ratio = ratio_of(*before, *after);
      const Verdict change = ratio > 1 ? Verdict::slower : Verdict::faster;
      head.comparisons.push_back({metric, ratio == 1 ? Verdict::same : change, ratio, ratio, ratio, 0, true,
                                  has(gated, metric), before, after});
    } else if (has(gated, metric) && base.outcome == Outcome::pass && head.outcome == Outcome::pass) {
      set_failure(head, Stage::measure,
                  {ErrorKind::bad_input,
                   fmt::format("{} is not known for both sides, so it cannot be compared", name_of(metric))});
    }
  }
  head.base = std::make_shared<const CaseResult>(std::move(base));
}

void attach_kernel_changes(CaseResult& head) {
  if (!head.base || head.kernels.empty() || head.base->kernels.empty()) {
    return;
  }
  const Profile before = head.base->profile.value_or(Profile());
  const Profile after = head.profile.value_or(Profile());
  if (before.source != after.source) {
    head.warnings.push_back(fmt::format(
      "kernels are not compared, since base has them from {} and head from {}", before.source, after.source));
    return;
  }
  head.kernel_changes = match_kernels(head.base->kernels, head.kernels);
  // Kernels may overlap, so what they explain is all that did not change outside them.
  if (before.call && after.call && before.outside_kernels && after.outside_kernels &&
      *before.call != *after.call) {
    head.kernel_share =
      1 - (to_ns(*after.outside_kernels - *before.outside_kernels) / to_ns(*after.call - *before.call));
  }
}

bool has_changed(const CaseResult& result) {
  return std::ranges::any_of(result.comparisons, [](const Comparison& comparison) {
    return phase_of(comparison.metric) == Phase::run &&
           (comparison.verdict == Verdict::slower || comparison.verdict == Verdict::faster);
  });
}

Result<Record> compare_records(const Record& base, const Record& head, const std::vector<Metric>& metrics,
                               const VerdictRule& rule) {
  if (std::ranges::any_of(metrics,
                          [](Metric metric) { return !is_exact(metric) && !has_interval(metric); })) {
    return bad_input(
      "a record holds one compile, which is too few for a verdict; compare the models themselves");
  }
  Record record{.command = "compare", .complete = base.complete && head.complete, .revision = head.revision};
  for (const auto& [side, stored] : {std::pair("base", &base), {"head", &head}}) {
    if (const auto toolchain = stored->toolchains.find("head"); toolchain != stored->toolchains.end()) {
      record.toolchains[side] = toolchain->second;
    }
  }
  std::map<std::string, const CaseResult*> unpaired;
  for (const CaseResult& result : base.cases) {
    unpaired[result.id] = &result;
  }
  const bool one_each = base.cases.size() == 1 && head.cases.size() == 1;
  for (const CaseResult& stored : head.cases) {
    CaseResult& result = record.cases.emplace_back(alone(stored));
    const auto pair = unpaired.extract(one_each ? base.cases.front().id : stored.id);
    if (!pair) {
      result.reason = k_added;
      continue;
    }
    const CaseResult& before = *pair.mapped();
    add_stored_comparisons(result, before, metrics, rule);
    attach_base(result, alone(before), record.toolchains, metrics);
    std::ranges::for_each(result.comparisons, [](Comparison& comparison) { comparison.interleaved = false; });
    if (has_changed(result)) {
      attach_kernel_changes(result);
    }
  }
  if (unpaired.size() == base.cases.size()) {
    return fail(ErrorKind::nothing_selected, "the two files have no case in common");
  }
  for (const auto& [id, result] : unpaired) {
    record.cases.push_back({.id = id, .outcome = Outcome::skip, .reason = k_removed});
  }
  record.warnings.emplace_back("These results were not interleaved, so the verdicts carry no guarantee.");
  return record;
}

} // namespace paceline
