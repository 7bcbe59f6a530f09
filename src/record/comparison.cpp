#include "record/comparison.hpp"

#include "base/enum.hpp"
#include "iree/device_list.hpp"
#include "iree/gpu_drivers.hpp"
#include "plan/pairing.hpp"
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
                                        const Toolchains& toolchains) {
  std::vector<SetupChange> changes;
  const auto add = [&](const char* what, const std::string& before, const std::string& after) {
    if (before != after) {
      changes.push_back({what, before, after});
    }
  };
  // The hashes decide whether there is a difference, but are shown only if the names are equal.
  const auto add_hashed = [&](const char* what, std::string Setup::* hash, const std::string& before,
                              const std::string& after) {
    if (const std::string &ours = base.setup.*hash, &theirs = head.setup.*hash;
        !ours.empty() && !theirs.empty() && ours != theirs) {
      add(what, before != after ? before : ours.substr(0, 10),
          before != after ? after : theirs.substr(0, 10));
    }
  };
  const ToolchainRecord base_tools = toolchains.base.value_or(ToolchainRecord());
  const ToolchainRecord head_tools = toolchains.head.value_or(ToolchainRecord());
  add_hashed("compiler", &Setup::compiler_sha256, base_tools.version, head_tools.version);
  add_hashed("runtime", &Setup::runtime_sha256, base_tools.runtime_version, head_tools.runtime_version);
  add("flags", only_in(base.setup.flags, head.setup.flags), only_in(head.setup.flags, base.setup.flags));
  add("run flags", only_in(base.setup.run_flags, head.setup.run_flags),
      only_in(head.setup.run_flags, base.setup.run_flags));
  add("import flags", join(base.setup.import_flags, " "), join(head.setup.import_flags, " "));
  if (!base.setup.packages.empty() && !head.setup.packages.empty()) {
    add("packages", only_in(base.setup.packages, head.setup.packages),
        only_in(head.setup.packages, base.setup.packages));
  }
  add_hashed("source", &Setup::source_sha256, base.setup.origin, head.setup.origin);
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
  if (!base.latency || !head.latency || !base.measurement || !head.measurement) {
    return changes;
  }
  if (base.setup.driver == head.setup.driver) { // so a different quantile means an older record
    add("quantile of calls", fmt::format("{}", base.measurement->quantile),
        fmt::format("{}", head.measurement->quantile));
  }
  if (std::abs(base.measurement->cores_used - head.measurement->cores_used) > k_telling_cores) {
    add("cores used", fmt::format("{:.1f}", base.measurement->cores_used),
        fmt::format("{:.1f}", head.measurement->cores_used));
  }
  return changes;
}

double ratio_of(double base, double head) {
  return base == head ? 1 : head / base;
}

// The confidence interval, or the samples' range if there are too few for one. Needs at least three samples.
std::optional<Interval> range_of(const Reading& reading) {
  if (reading.interval || reading.samples.size() < 3) {
    return reading.interval;
  }
  return Interval{std::ranges::min(reading.samples), std::ranges::max(reading.samples)};
}

Comparison compare_stored(const Reading& base, const Reading& head, Metric metric, const VerdictRule& rule) {
  Comparison comparison{.metric = metric,
                        .basis = Basis::stored,
                        .ratio = ratio_of(base.value, head.value),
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

Comparison compare_exact(double base, double head, Metric metric) {
  const double ratio = ratio_of(base, head);
  const Verdict change = ratio > 1 ? Verdict::slower : Verdict::faster;
  return {.metric = metric,
          .basis = Basis::exact,
          .verdict = ratio == 1 ? Verdict::same : change,
          .ratio = ratio,
          .low = ratio,
          .high = ratio,
          .base = base,
          .head = head};
}

// Strips what belongs to the command that stored the result: its limits, its comparison and its file paths.
CaseResult alone(CaseResult result) {
  if (Failure* const failure = result.failure(); failure != nullptr && failure->stage == Stage::limit) {
    result.status = CasePassed{}; // limits are for `run`
  } else if (failure != nullptr) {
    failure->log.reset(); // it is in another folder, as the repro is
  }
  result.repro.reset();
  result.explanation.reset();
  result.limits.clear();
  result.comparison.reset();
  return result;
}

void fail_if_both_pass(CaseResult& head, const CaseResult& base, std::string message,
                       ErrorKind kind = ErrorKind::bad_input) {
  const bool both_pass =
    std::holds_alternative<CasePassed>(base.status) && std::holds_alternative<CasePassed>(head.status);
  // An unexpected pass of head is a finding, which this error must not hide.
  if (both_pass && head.outcome() != Outcome::xpass) {
    head.status = failed_with(Stage::measure, {kind, std::move(message)});
  }
}

void attach_stored_base(CaseResult& head, CaseResult base, const Toolchains& toolchains,
                        const std::vector<Metric>& metrics, const VerdictRule& rule) {
  if (const auto error = unlike_devices(base.measured_on.has_value(), head.measured_on.has_value())) {
    fail_if_both_pass(head, base, error->message, error->kind);
    attach_base(head, std::move(base), {}, toolchains, {});
    return;
  }
  std::vector<Comparison> measured;
  for (const Metric metric : metrics) {
    const auto before = reading_of(base, metric);
    const auto after = reading_of(head, metric);
    if (!is_exact(metric) && before && after) {
      measured.push_back(compare_stored(*before, *after, metric, rule));
    } else if (!is_exact(metric)) {
      fail_if_both_pass(
        head, base,
        fmt::format("{} is not stored for both sides, so it cannot be compared", name_of(metric)));
    }
  }
  attach_base(head, std::move(base), std::move(measured), toolchains, metrics);
  CaseComparison& comparison = head.comparison.emplace(CaseComparison(head.compared()));
  for (Comparison& one : comparison.metrics) {
    one.basis = Basis::stored;
  }
  if (has_changed(comparison.metrics)) {
    attach_call_changes(head);
  }
}

bool has_profile(const CaseResult& result) {
  return !result.kernels.empty() || (result.profile && result.profile->call);
}

// The ids of other programs' benchmarks, and of conformance cases, do not have the three parts.
bool has_planned_cases(const Record& record) {
  return record.command != RecordKind::test &&
         std::ranges::any_of(record.cases,
                             [](const CaseResult& result) { return !result.setup.driver.empty(); });
}

std::vector<CaseKey> keys_of(const Record& record, bool is_planned) {
  std::vector<CaseKey> keys;
  for (const CaseResult& result : record.cases) {
    if (const auto parts = split(result.id, '/'); is_planned && parts.size() == CaseKey().size()) {
      keys.push_back({std::string(parts[0]), std::string(parts[1]), std::string(parts[2])});
    } else {
      keys.push_back({result.id});
    }
  }
  return keys;
}

} // namespace

Comparison comparison_of(const PairedSampler& pairs, Metric metric) {
  const PairedTest& test = pairs.test();
  Comparison comparison{.metric = metric,
                        .basis = is_exact(metric) ? Basis::exact : Basis::sampled,
                        .verdict = test.verdict(),
                        .ratio = test.ratio(),
                        .pairs = test.pairs(),
                        .base = median(pairs.base_samples()),
                        .head = median(pairs.head_samples())};
  if (is_exact(metric)) { // an exact metric may be 0, which has no log ratio
    comparison.ratio = ratio_of(median(pairs.base_samples()), median(pairs.head_samples()));
  } else if (const auto interval = test.interval()) {
    comparison.low = interval->low;
    comparison.high = interval->high;
  }
  return comparison;
}

void attach_base(CaseResult& head, CaseResult base, std::vector<Comparison> measured,
                 const Toolchains& toolchains, const std::vector<Metric>& gated) {
  CaseComparison comparison{.metrics = std::move(measured),
                            .differences = differences_of(base, head, toolchains)};
  for (const Metric metric : k_metrics) {
    const auto before = value_of(base, metric);
    const auto after = value_of(head, metric);
    if (is_exact(metric) && before && after) {
      comparison.metrics.emplace_back(compare_exact(*before, *after, metric)).gated = has(gated, metric);
    } else if (is_exact(metric) && has(gated, metric)) {
      fail_if_both_pass(
        head, base, fmt::format("{} is not known for both sides, so it cannot be compared", name_of(metric)));
    }
  }
  comparison.base = std::make_shared<const CaseResult>(std::move(base));
  head.comparison = std::move(comparison);
}

void mark_added(CaseResult& head) {
  head.reason = head.reason.value_or(k_added);
  head.comparison = {.pairing = Pairing::added};
}

CaseResult removed_case(const std::string& id) {
  return {
    .id = id, .status = CaseSkipped{}, .reason = k_removed, .comparison = CaseComparison{Pairing::removed}};
}

// On a CPU, each kind of capture adds a different overhead, so the kinds must match. A GPU times its own
// kernels, whatever the capture.
bool times_kernels_alike(const KernelClock& base, const KernelClock& head) {
  const auto is_on_gpu = [](const KernelClock& clock) {
    return !gpu_driver_named(split_device_uri(clock.driver).driver).name.empty() &&
           clock.source != name_of(CaptureFormat::console);
  };
  return base.source == head.source || (is_on_gpu(base) && is_on_gpu(head));
}

void attach_call_changes(CaseResult& head, std::optional<CallChanges> measured) {
  const CaseResult* const base = head.base();
  if (!head.comparison || base == nullptr || !has_profile(head) || !has_profile(*base)) {
    return;
  }
  CaseComparison& comparison = *head.comparison;
  const Profile before = base->profile.value_or(Profile());
  const Profile after = head.profile.value_or(Profile());
  if (!times_kernels_alike({before.source, base->setup.driver}, {after.source, head.setup.driver})) {
    head.warnings.push_back(fmt::format(
      "kernels are not compared, since base has them from {} and head from {}", before.source, after.source));
    return;
  }
  comparison.changes = measured ? std::move(*measured)
                                : changes_between({base->kernels, before.call, before.overhead},
                                                  {head.kernels, after.call, after.overhead});
  // Kernel times may overlap and cannot be summed, so their share is what the time outside kernels leaves.
  if (before.call && after.call && before.outside_kernels && after.outside_kernels &&
      *before.call != *after.call) {
    comparison.kernel_share =
      1 - (to_ns(*after.outside_kernels - *before.outside_kernels) / to_ns(*after.call - *before.call));
  }
}

bool has_changed(const std::vector<Comparison>& comparisons) {
  return std::ranges::any_of(comparisons, [](const Comparison& comparison) {
    return has_interval(comparison.metric) &&
           (comparison.verdict == Verdict::slower || comparison.verdict == Verdict::faster);
  });
}

std::optional<std::string> unlike_parts(const std::optional<ShardRecord>& base,
                                        const std::optional<ShardRecord>& head) {
  const auto describe = [](const std::optional<ShardRecord>& shard) {
    return shard && shard->count > 1 ? fmt::format("shard {}/{}", shard->index, shard->count) : "a whole run";
  };
  if (describe(base) == describe(head)) {
    return std::nullopt;
  }
  return fmt::format("base is {} and head is {}, so the cases that only one of them has are left out",
                     describe(base), describe(head));
}

std::optional<Error> unlike_devices(bool base_is_on_fallback, bool head_is_on_fallback) {
  if (base_is_on_fallback == head_is_on_fallback) {
    return std::nullopt;
  }
  return Error{ErrorKind::unsupported,
               "one side ran on its fallback device and the other did not, so they cannot be compared"};
}

Result<Record> compare_records(const Record& base, const Record& head, const std::vector<Metric>& metrics,
                               const VerdictRule& rule) {
  if (std::ranges::any_of(metrics,
                          [](Metric metric) { return !is_exact(metric) && !has_interval(metric); })) {
    return bad_input(
      "a record has only one sample of compile time and memory; compare the models themselves");
  }
  const bool is_planned = has_planned_cases(base) && has_planned_cases(head);
  const std::vector<Partners> pairs = pair_keys(keys_of(base, is_planned), keys_of(head, is_planned));
  if (std::ranges::none_of(pairs, &Partners::are_both_there)) {
    return fail(ErrorKind::nothing_selected, "the two files have no case in common");
  }
  Record record{.command = RecordKind::compare,
                .complete = base.complete && head.complete,
                .revision = head.revision,
                .toolchains = {base.toolchains.head, head.toolchains.head}};
  const std::optional<std::string> gap = unlike_parts(base.shard, head.shard);
  if (!gap) {
    record.shard = head.shard;
  } else if (!std::ranges::all_of(pairs, &Partners::are_both_there)) {
    record.complete = false;
    record.warnings.push_back(*gap + "; merge the shards with `paceline report` first");
  }
  for (const auto& [before, after] : pairs) {
    if (before && after) {
      CaseResult& result = record.cases.emplace_back(alone(head.cases[*after]));
      const CaseResult& partner = base.cases[*before];
      attach_stored_base(result, alone(partner), record.toolchains, metrics, rule);
      if (result.id != partner.id && pairs.size() > 1) { // the wrong file may have been named
        result.warnings.push_back("it was compared with a base case of another name, " + partner.id);
      }
    } else if (gap || (after ? !base.complete : !head.complete)) {
      continue; // the other side just did not get to it
    } else if (after) {
      CaseResult& added = record.cases.emplace_back(alone(head.cases[*after]));
      added.reason.reset();
      mark_added(added);
    } else if (before) {
      record.cases.push_back(removed_case(base.cases[*before].id));
    }
  }
  record.warnings.emplace_back("These results were not interleaved, so the verdicts carry no guarantee.");
  return record;
}

} // namespace paceline
