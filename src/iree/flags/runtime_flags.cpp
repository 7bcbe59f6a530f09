#include "iree/flags/runtime_flags.hpp"

namespace paceline {
namespace {

Result<> check_not_ours(const Flag& flag) {
  constexpr std::string_view k_measuring = "paceline sets it to take its measurements";
  static constexpr auto k_ours = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"module", "name further modules with `modules`"},
    {"device",
     "use --device or a device's `driver`, as in local-task,local-task for a module on two devices"},
    {"function", "it is a setting of the model"},
    {"input", "it is a setting of the model"},
    {"parameters", "it is a setting of the model"},
    {"expected_*",
     "paceline compares outputs itself; use --expected, --atol and --rtol, or `expected` and `tolerance`"},
    {"output", "paceline collects the outputs itself"},
    {"help", "it runs nothing"},
    {"benchmark_out*", k_measuring},
    {"benchmark_filter", k_measuring},
    {"benchmark_list_tests", k_measuring},
    {"benchmark_dry_run", k_measuring},
    {"benchmark_report_aggregates_only", k_measuring},
    {"device_profiling_*", "latency is never measured under a profiler; kernels come from a separate run"},
    {"print_device_statistics",
     "latency is never measured under a profiler; kernels come from a separate run"},
  });
  for (const auto& [pattern, reason] : k_ours) {
    if (glob_match(pattern, flag.name())) {
      return bad_input("{} cannot be given as a runtime flag here: {}", shorten(flag.text(), 60), reason);
    }
  }
  return {};
}

Failed unknown_flag(const Flag& flag, const ToolAbilities& tool) {
  const auto near = nearest_name(flag.name(), {tool.flags.begin(), tool.flags.end()});
  return bad_input("this runtime has no flag --{}{}", flag.name(),
                   near ? did_you_mean("--" + *near) : "; see its --help");
}

Result<std::uint64_t> positive_flag(const FlagList& flags, std::string_view name) {
  const std::string text = flags.value(name).value_or("1");
  const std::int32_t number = parse_number<std::int32_t>(text).value_or(0);
  if (number <= 0) {
    return bad_input("--{}={} is not a positive number", name, text);
  }
  return static_cast<std::uint64_t>(number);
}

Result<std::uint64_t> calls_in_batch(std::uint64_t size, const Flags& flags,
                                     const FlagList& benchmark_flags) {
  const std::string repeats = flags.compile.value("iree-hal-benchmark-dispatch-repeat-count").value_or("1");
  if (size > 1 && repeats != "1") {
    return bad_input(
      "the tool calls an asynchronous function --batch_size times, so with "
      "--iree-hal-benchmark-dispatch-repeat-count={} its time would be too large; remove one of them",
      repeats);
  }
  // The tool rounds the batch size up with a bit mask that only works for powers of two, and crashes if the
  // result is not a multiple of the concurrency.
  const std::uint64_t concurrency = TRY(positive_flag(benchmark_flags, "batch_concurrency"));
  const std::uint64_t calls = (size + concurrency - 1) & ~(concurrency - 1);
  if (calls % concurrency != 0) {
    return bad_input("iree-benchmark-module cannot run --batch_concurrency={}; use a power of two",
                     concurrency);
  }
  return calls;
}

// For a function that is not asynchronous, the tool divides its time by the batch size without repeating
// anything itself.
Result<std::uint64_t> batch_size_of(const Flags& flags, const FlagList& benchmark_flags, Batching batching) {
  const std::uint64_t size = TRY(positive_flag(benchmark_flags, "batch_size"));
  if (batching == Batching::by_calls) {
    return calls_in_batch(size, flags, benchmark_flags);
  }
  const std::string text = std::to_string(size);
  const auto repeats_work = [&](const Flag& flag) {
    const std::string_view name = flag.name();
    return flag.value() == text && (name.ends_with("dispatch-repeat-count") || name.ends_with("_runs"));
  };
  if (size > 1 && batching == Batching::by_flags && std::ranges::none_of(flags.compile, repeats_work) &&
      std::ranges::none_of(benchmark_flags, repeats_work)) {
    return bad_input("--batch_size={0} would report a time {0} times too small, because the module does not "
                     "repeat its work; "
                     "remove it, or compile with --iree-hal-benchmark-dispatch-repeat-count={0}",
                     size);
  }
  return size;
}

} // namespace

Flags with_pinned_workers(Flags flags, std::string_view driver, const std::vector<int>& cores) {
  const bool has_topology = !worker_flags_among(merge_flags(flags.run, flags.benchmark)).empty();
  if (!cores.empty() && driver == "local-task" && !has_topology) {
    flags.run.append(Flag("--task_topology_cpu_ids=" + join_numbers(cores, ",")));
  }
  return flags;
}

std::optional<std::uint64_t> worker_count(const Flags& flags, std::string_view driver) {
  const FlagList all = merge_flags(flags.run, flags.benchmark);
  if (driver == "local-sync") {
    return 1;
  }
  if (const auto cores = all.value("task_topology_cpu_ids")) {
    return split(*cores, ',').size();
  }
  const auto count = parse_number<std::uint64_t>(all.value("task_topology_group_count").value_or(""));
  return count > 0U ? count : std::nullopt;
}

FlagList worker_flags_among(const FlagList& flags) {
  return flags.only([](const Flag& flag) { return flag.name().starts_with("task_topology_"); });
}

FlagList flags_to_reuse_memory() {
  return {"--device_allocator=caching"};
}

FlagList plugin_flags_among(const FlagList& flags) {
  return flags.named("executable_plugin");
}

RunFlags unsorted_run_flags(const Flags& flags) {
  return {flags.run, merge_flags(flags.run, flags.benchmark)};
}

Result<RunFlags> sort_run_flags(const Flags& flags, const RuntimeAbilities& abilities, Batching batching) {
  const auto& [run_module, benchmark_module] = abilities;
  RunFlags sorted;
  for (const Flag& flag : flags.run) {
    TRY(check_not_ours(flag));
    const bool for_run = run_module.knows(flag.name());
    const bool for_benchmark = benchmark_module.knows(flag.name());
    if (!for_run && !for_benchmark) {
      return unknown_flag(flag, benchmark_module);
    }
    if (for_run) {
      sorted.run_module.append(flag);
    }
    if (for_benchmark) {
      sorted.benchmark_module.append(flag);
    }
  }
  for (const Flag& flag : flags.benchmark) {
    TRY(check_not_ours(flag));
    if (!benchmark_module.knows(flag.name())) {
      return unknown_flag(flag, benchmark_module);
    }
  }
  sorted.benchmark_module = merge_flags(sorted.benchmark_module, flags.benchmark);
  sorted.batch_size = TRY(batch_size_of(flags, sorted.benchmark_module, batching));
  return sorted;
}

} // namespace paceline
