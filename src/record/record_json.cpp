#include "record/record_json.hpp"

#include "base/json/fields.hpp"
#include "base/json/json5.hpp"

namespace paceline {

namespace {

// Basis and Pairing have no keys in the file, so they are derived from other fields.

Basis stored_basis(const Comparison& comparison, bool interleaved) {
  if (!interleaved) {
    return Basis::stored;
  }
  if (is_exact(comparison.metric)) {
    return Basis::exact;
  }
  return comparison.pairs == 0 || (comparison.base == 0 && comparison.head == 0) ? Basis::identical
                                                                                 : Basis::sampled;
}

std::optional<CaseComparison> stored_comparison(CaseComparison comparison,
                                                const std::optional<std::string>& reason) {
  if (!comparison.base && (reason == k_added || reason == k_removed)) {
    comparison.pairing = reason == k_added ? Pairing::added : Pairing::removed;
  } else if (!comparison.base && comparison.metrics.empty()) {
    return std::nullopt;
  }
  return comparison;
}

} // namespace

// These keys are a promise to users: add to them, and never rename or remove one.

void json_fields(auto& field, Is<Failure> auto& failure) {
  field("stage", failure.stage);
  field("kind", failure.kind);
  field("signature", failure.signature);
  field("message", failure.message);
  field("log", failure.log);
}

void json_fields(auto& field, Is<Verification> auto& verification) {
  field("status", verification.status);
  field("max_abs_error", verification.max_abs_error);
  field("reference", verification.reference);
  field("reason", verification.reason);
}

// Compilation and Measurement hold the metrics' values. Both use a structured binding, so that a new member
// fails to compile until it is listed here.
void json_fields(auto& field, Is<Compilation> auto& compile) {
  auto& [cached, time, peak_rss_bytes, module_bytes, module_parts, dispatch_count, copy_count, diagnostics] =
    compile;
  field("cached", cached);
  field("seconds", time);
  field("peak_rss_bytes", peak_rss_bytes);
  field("module_bytes", module_bytes);
  field("module_parts", module_parts);
  field("dispatch_count", dispatch_count);
  field("copy_count", copy_count);
  field("diagnostics", diagnostics);
}

void json_fields(auto& field, Is<Estimate> auto& estimate) {
  field("median_ns", estimate.median);
  field("low_ns", estimate.low);
  field("high_ns", estimate.high);
  field("samples_ns", estimate.samples);
}

void json_fields(auto& field, Is<Measurement> auto& measurement) {
  auto& [warmup_calls, timed_calls, cores_used, peak_device_bytes, other_load, memory_driver, quantile] =
    measurement;
  field("warmup_calls", warmup_calls);
  field("timed_calls", timed_calls);
  field("cores_used", cores_used);
  field("peak_device_bytes", peak_device_bytes);
  field("other_load", other_load);
  field("memory_driver", memory_driver);
  field("quantile", quantile);
}

void json_fields(auto& field, Is<KernelTime> auto& kernel) {
  field("name", kernel.name);
  field("calls", kernel.calls);
  field("time_ns", kernel.time);
  field("busy_ns", kernel.busy);
  field("flops", kernel.flops);
  field("bytes", kernel.bytes);
  field("floor_ns", kernel.floor);
  field("layers", kernel.layers);
}

void json_fields(auto& field, Is<Bandwidth> auto& bandwidth) {
  field("working_set_bytes", bandwidth.working_set);
  field("bytes_per_second", bandwidth.bytes_per_second);
}

void json_fields(auto& field, Is<Peaks> auto& peaks) {
  field("flops_per_second", peaks.flops_per_second);
  field("bandwidths", peaks.bandwidths);
}

void time_change_fields(auto& field, auto& change) {
  field("base_ns", change.base_time);
  field("head_ns", change.head_time);
  field("delta_ns", change.delta);
  field("low_ns", change.low);
  field("high_ns", change.high);
  field("certain", change.certain);
}

void json_fields(auto& field, Is<KernelChange> auto& change) {
  field("base", change.base);
  field("head", change.head);
  time_change_fields(field, change);
}

void json_fields(auto& field, Is<OverheadChange> auto& change) {
  field("what", change.what);
  time_change_fields(field, change);
}

void json_fields(auto& field, Is<OverheadTimes> auto& times) {
  for (const Overhead what : k_overheads) {
    field(enum_names(what)[static_cast<std::size_t>(what)], times[what]);
  }
}

void json_fields(auto& field, Is<Profile> auto& profile) {
  field("status", profile.status);
  field("source", profile.source);
  field("reason", profile.reason);
  field("call_ns", profile.call);
  field("outside_kernels_ns", profile.outside_kernels);
  field("lost_events", profile.lost_events);
  field("overhead_ns", profile.overhead);
}

void json_fields(auto& field, Is<FullTrace> auto& trace) {
  field("status", trace.status);
  field("file", trace.file);
  field("reason", trace.reason);
}

void json_fields(auto& field, Is<TraceCost> auto& cost) {
  field("source", cost.source);
  field("ratio", cost.ratio);
  field("low", cost.low);
  field("high", cost.high);
  field("rounds", cost.rounds);
  field("added_seconds", cost.added);
  field("bytes", cost.bytes);
}

void json_fields(auto& field, Is<Rate> auto& rate) {
  field("items", rate.items);
  field("unit", rate.unit);
  field("per_second", rate.per_second);
}

void json_fields(auto& field, Is<Yardstick> auto& yardstick) {
  field("runtime", yardstick.runtime);
  field("version", yardstick.version);
  field("median_ns", yardstick.median);
  field("threads", yardstick.threads);
}

void json_fields(auto& field, Is<LimitResult> auto& limit) {
  field("metric", limit.metric);
  field("bound", limit.bound);
  field("value", limit.value);
  field("status", limit.status);
  field("from_history", limit.from_history);
  field("repeats", limit.repeats);
}

void json_fields(auto& field, Is<Setup> auto& setup) {
  field("function", setup.function);
  field("inputs", setup.inputs);
  field("driver", setup.driver);
  field("flags", setup.flags);
  field("run_flags", setup.run_flags);
  field("import_flags", setup.import_flags);
  field("source_sha256", setup.source_sha256);
  field("module_sha256", setup.module_sha256);
  field("inputs_sha256", setup.inputs_sha256);
  field("runtime_sha256", setup.runtime_sha256);
  field("compiler_sha256", setup.compiler_sha256);
  field("is_sequence", setup.is_sequence);
  field("is_prebuilt", setup.is_prebuilt);
  field("origin", setup.origin);
  field("packages", setup.packages);
  field("import_notes", setup.import_notes);
}

void json_fields(auto& field, Is<DeviceIdentity> auto& device) {
  field("name", device.name);
  field("cpu", device.cpu);
  field("cores", device.cores);
  field("arch", device.arch);
  field("governor", device.governor);
  field("driver_version", device.driver_version);
}

void json_fields(auto& field, Is<Comparison> auto& comparison) {
  field("metric", comparison.metric);
  field("verdict", comparison.verdict);
  field("ratio", comparison.ratio);
  field("low", comparison.low);
  field("high", comparison.high);
  field("pairs", comparison.pairs);
  bool interleaved = comparison.basis != Basis::stored;
  field("interleaved", interleaved);
  field("gated", comparison.gated);
  field("base", comparison.base);
  field("head", comparison.head);
  if constexpr (k_is_read<decltype(comparison)>) {
    comparison.basis = stored_basis(comparison, interleaved);
  }
}

void json_fields(auto& field, Is<SetupChange> auto& change) {
  field("what", change.what);
  field("base", change.base);
  field("head", change.head);
}

void json_fields(auto& field, Is<Experiment> auto& experiment) {
  field("change", experiment.change);
  field("restored", experiment.restored);
  field("reason", experiment.reason);
}

void json_fields(auto& field, Is<FaultyOperation> auto& operation) {
  field("op", operation.op);
  field("name", operation.name);
  field("line", operation.line);
}

void json_fields(auto& field, Is<Cure> auto& cure) {
  field("flags", cure.flags);
  field("undo", cure.undo);
}

void json_fields(auto& field, Is<Fault> auto& fault) {
  field("status", fault.status);
  field("blame", fault.blame);
  field("operations", fault.operations);
  field("model_operations", fault.model_operations);
  field("good_side", fault.good_side);
  field("kernels", fault.kernels);
  field("kernels_are_candidates", fault.kernels_are_candidates);
  field("phase", fault.phase);
  field("pass", fault.pass);
  field("parts_from", fault.parts_from);
  field("cure", fault.cure);
  field("reproducer", fault.reproducer);
  field("slowdown", fault.slowdown);
  field("atol", fault.atol);
  field("int_atol", fault.int_atol);
  field("compiles", fault.compiles);
  field("notes", fault.notes);
}

void json_fields(auto& field, Is<Explanation> auto& explanation) {
  field("cause", explanation.cause);
  field("flags", explanation.flags);
  field("undo", explanation.undo);
  field("restored", explanation.restored);
  field("tried", explanation.tried);
  field("kernel_benchmark", explanation.kernel_benchmark);
  field("untried", explanation.untried);
  field("fault", explanation.fault);
}

void json_fields(auto& field, Is<Trial> auto& trial) {
  field("name", trial.name);
  field("flags", trial.flags);
  field("run_flags", trial.run_flags);
  field("status", trial.status);
  field("ratio", trial.ratio);
  field("pairs", trial.pairs);
  field("reason", trial.reason);
  field("command", trial.command);
}

void json_fields(auto& field, Is<Tuning> auto& tuning) {
  field("flags", tuning.flags);
  field("run_flags", tuning.run_flags);
  field("target_flags", tuning.target_flags);
  field("ratio", tuning.ratio);
  field("low", tuning.low);
  field("high", tuning.high);
  field("pairs", tuning.pairs);
  field("given_ns", tuning.given_time);
  field("tuned_ns", tuning.tuned_time);
  field("tried", tuning.tried);
  field("compiles", tuning.compiles);
  field("complete", tuning.complete);
  field("tuned", tuning.tuned);
}

void json_fields(auto& field, Is<Conformance> auto& conformance) {
  field("expected_stages", conformance.expected_stages);
  field("expected_signature", conformance.expected_signature);
  field("compile_only", conformance.compile_only);
  field("bytes", conformance.bytes);
}

void json_fields(auto& field, Is<CaseResult> auto& result) {
  Outcome outcome = result.outcome();
  auto failure = result.failure() != nullptr ? std::optional<Failure>(*result.failure()) : std::nullopt;
  std::conditional_t<k_is_read<decltype(result)>, CaseComparison, const CaseComparison&> comparison =
    result.compared();
  field("id", result.id);
  field("machine", result.machine);
  field("device", result.device);
  field("commands", result.commands);
  field("measured_on", result.measured_on);
  field("outcome", outcome);
  field("reason", result.reason);
  field("failure", failure);
  field("repro", result.repro);
  field("attempts", result.attempts);
  field("failed_attempts", result.failed_attempts);
  field("conformance", result.conformance);
  field("verification", result.verification);
  field("compile", result.compile);
  field("latency", result.latency);
  field("measurement", result.measurement);
  field("rate", result.rate);
  field("yardstick", result.yardstick);
  field("kernel_time", result.kernel_time);
  field("kernels", result.kernels);
  field("peaks", result.peaks);
  field("profile", result.profile);
  field("trace", result.trace);
  field("trace_costs", result.trace_costs);
  field("limits", result.limits);
  field("setup", result.setup);
  field("warnings", result.warnings);
  field("seconds", result.elapsed);
  field("base", comparison.base);
  field("comparisons", comparison.metrics);
  field("differences", comparison.differences);
  field("kernel_changes", comparison.changes.kernels);
  field("overhead_changes", comparison.changes.overhead);
  field("profile_pairs", comparison.changes.pairs);
  field("kernel_share", comparison.kernel_share);
  field("explanation", result.explanation);
  field("tuning", result.tuning);
  if constexpr (k_is_read<decltype(result)>) {
    result.status = status_of(outcome, failure);
    result.comparison = stored_comparison(std::move(comparison), result.reason);
  }
}

void json_fields(auto& field, Is<Revision> auto& revision) {
  field("id", revision.id);
  field("order", revision.order);
  field("branch", revision.branch);
}

void json_fields(auto& field, Is<ShardRecord> auto& shard) {
  field("index", shard.index);
  field("count", shard.count);
  field("selection", shard.selection);
  field("devices", shard.devices);
  field("all_devices", shard.all_devices);
}

void json_fields(auto& field, Is<ToolchainRecord> auto& toolchain) {
  field("version", toolchain.version);
  field("commit", toolchain.commit);
  field("runtime_version", toolchain.runtime_version);
  field("runtime_commit", toolchain.runtime_commit);
}

void json_fields(auto& field, Is<Toolchains> auto& toolchains) {
  for (const auto& [side, toolchain] : {std::pair("base", &toolchains.base), {"head", &toolchains.head}}) {
    if (k_is_read<decltype(toolchains)> || toolchain->has_value()) {
      field(side, *toolchain);
    }
  }
}

void json_fields(auto& field, Is<BisectChange> auto& change) {
  field("before", change.before);
  field("after", change.after);
  field("what", change.what);
  field("untested", change.untested);
  field("commits_url", change.commits_url);
  field("case", change.case_id);
}

void json_fields(auto& field, Is<BisectStep> auto& step) {
  field("version", step.version);
  field("mark", step.mark);
  field("reason", step.reason);
  field("against", step.against);
  field("comparison", step.comparison);
  field("fault", step.fault);
  field("only_differs", step.only_differs);
}

void json_fields(auto& field, Is<Bisection> auto& bisection) {
  field("scan", bisection.scan);
  field("changes", bisection.changes);
  field("steps", bisection.steps);
}

void json_fields(auto& field, Is<Record> auto& record) {
  field("format", record.format);
  std::string command(name_of(record.command));
  field("command", command);
  field("arguments", record.arguments);
  field("ci_url", record.ci_url);
  field("complete", record.complete);
  field("run_id", record.run_id);
  field("started", record.started);
  field("seed", record.seed);
  field("shard", record.shard);
  field("revision", record.revision);
  field("toolchains", record.toolchains);
  if constexpr (k_is_read<decltype(record)>) {
    field("cases", record.cases); // they are written by the functions below
  }
  field("warnings", record.warnings);
  field("fail_on_inconclusive", record.fail_on_inconclusive);
  field("fail_on_unchecked", record.fail_on_unchecked);
  field("bisect", record.bisect);
  if constexpr (k_is_read<decltype(record)>) {
    // The format allows any name, so that a new command needs no new format.
    const auto kind = parse_enum<RecordKind>(command);
    record.command = kind.value_or(RecordKind::run);
    if (!kind) {
      record.warnings.push_back(
        fmt::format("This record is of the unknown command {}, and is read as one of `run`.",
                    shorten(json_string(command), 40)));
    }
  }
}

Json record_to_json(const Record& record) {
  Json::Object members = to_json(record).members();
  members.push_back({"cases", to_json(record.cases)});
  return members;
}

std::string record_to_text(const Record& record) {
  std::string text = to_json(record).dump();
  text.replace(text.rfind("\n}"), std::string::npos, ",\n  \"cases\": [");
  for (const CaseResult& result : record.cases) {
    text += text.ends_with('[') ? "\n    " : ",\n    ";
    text += replace_all(trim(to_json(result).dump()), "\n", "\n    ");
  }
  text += "\n  ]\n}\n";
  return text;
}

Result<Record> record_from_json(const Json& json) {
  const auto format = json["format"].number();
  if (!format || json["cases"].is_null() || json["command"].is_null()) {
    return bad_input("not a paceline record; name a results.json that paceline wrote");
  }
  if (*format > k_record_format) {
    return bad_input("the record has format {}, and this paceline reads up to {}; update paceline", *format,
                     k_record_format);
  }
  return from_json<Record>(json);
}

Result<std::optional<Record>> read_large_record(const fs::path& file) {
  constexpr std::uint64_t k_large = 64'000'000; // a smaller file cannot exceed the JSON limits
  constexpr std::string_view k_cases_start = "\n  \"cases\": [\n    {\n";
  constexpr std::string_view k_case_end = "\n    }";
  if (size_of(file) < k_large) {
    return std::nullopt;
  }
  const std::string start = TRY(read_start(file, k_large));
  const std::size_t header_size = start.find(k_cases_start);
  if (!start.starts_with("{\n  \"format\": ") || header_size == std::string::npos) {
    return std::nullopt;
  }

  std::vector<CaseResult> cases;
  std::string pending;
  std::size_t skipped = 0;
  Result<> parsed;
  const auto take_cases = [&]() -> Result<> {
    std::string_view rest = pending;
    // A string holds no raw line break, so the indentation tells where a case ends.
    for (std::size_t end = 0; (rest.starts_with("\n    {") || rest.starts_with(",\n    {")) &&
                              (end = rest.find(k_case_end)) != std::string_view::npos;) {
      const std::string_view text = rest.substr(0, end + k_case_end.size());
      const std::string place = fmt::format(".cases[{}]", cases.size());
      cases.push_back(TRY(at(place, from_json<CaseResult>(TRY(at(place, parse_json(text.substr(1))))))));
      rest.remove_prefix(text.size());
    }
    pending.erase(0, pending.size() - rest.size());
    return pending.size() < k_largest_file
             ? Result<>()
             : bad_input("it has a case of more than {}", format_size(k_largest_file));
  };
  const std::size_t list_start = start.find('[', header_size) + 1;
  TRY(read_blocks(file, [&](std::string_view block) {
    const std::size_t of_header = std::min(block.size(), list_start - skipped);
    skipped += of_header;
    pending.append(block.substr(of_header));
    parsed = take_cases();
    return parsed.has_value();
  }));
  TRY(at(display_path(file), parsed));
  const Json rest = TRY(at(display_path(file), parse_json(start.substr(0, list_start) + pending)));
  if (!rest["cases"].items().empty()) {
    return std::nullopt;
  }
  Record record = TRY(at(display_path(file), record_from_json(rest)));
  record.cases = std::move(cases);
  return std::optional(std::move(record));
}

Result<Record> read_record(const fs::path& path) {
  const fs::path file = is_folder(path) ? path / k_record_file : path;
  if (auto large = TRY(read_large_record(file))) {
    return std::move(*large);
  }
  return at(display_path(file), record_from_json(TRY(read_json_file(file))));
}

Json compilation_to_json(const Compilation& compilation) {
  return to_json(compilation);
}

Result<Compilation> compilation_from_json(const Json& json) {
  return from_json<Compilation>(json);
}

Json peaks_to_json(const Peaks& peaks) {
  return to_json(peaks);
}

Result<Peaks> peaks_from_json(const Json& json) {
  return from_json<Peaks>(json);
}

Json kernel_changes_to_json(const std::vector<KernelChange>& changes) {
  return to_json(changes);
}

Json overhead_changes_to_json(const std::vector<OverheadChange>& changes) {
  return to_json(changes);
}

Json overhead_to_json(const OverheadTimes& times) {
  return to_json(times);
}

Json comparisons_to_json(const std::map<std::string, Comparison>& comparisons) {
  return to_json(comparisons);
}

Result<std::map<std::string, Comparison>> comparisons_from_json(const Json& json) {
  return from_json<std::map<std::string, Comparison>>(json);
}

} // namespace paceline
