#include "cli/options/work_options.hpp"

#include "cli/options/subject_options.hpp"
#include "cli/options/toolchain_options.hpp"

namespace paceline {

OptionGroup measuring_options(WorkOptions& options) {
  Settings& settings = options.settings;
  return scoped(
    Scope::method,
    {"Measuring",
     {
       {"--budget", "TIME",
        fmt::format("Measuring time for one case (default: {:g}s)", Seconds(settings.budget).count()),
        set_parsed(settings.budget, parse_positive_duration)},
       {"--margin", "PERCENT", "Stop sooner when the interval is this narrow (default: 3%)",
        set_parsed(options.margin, parse_fraction)},
       {"--seed", "N", "Seeds the order of measurements (default: random)",
        set_parsed(options.seed, parse_count)},
     }});
}

OptionGroup comparing_options(WorkOptions& options) {
  options.settings.budget = k_comparing_budget;
  OptionGroup group = measuring_options(options);
  std::ranges::find(group.options, "--margin", &Option::names)->help =
    "The largest change to call the same (default: 2% more than the threshold)";
  group.options.push_back({"--threshold", "PERCENT", "The smallest change to report (default: 1%)",
                           set_parsed(options.settings.threshold, parse_fraction), Repeat::once,
                           Scope::subject});
  return group;
}

OptionGroup explain_options(ExplainSettings& settings) {
  const Setter add_switch = [&settings](const std::string& text) {
    settings.enabled = true;
    return add_flag(settings.extra_switches)(text);
  };
  return scoped(
    Scope::subject,
    {"Explaining",
     {{"--explain", "",
       "Find the operations, the pass or the flag behind a fault or a slowdown, and cut out a reproducer. "
       "For a model that works, give each kernel's rate, floor and layers",
       set_true(settings.enabled)},
      {"--try-flag", "F", "A further compiler flag for --explain to try", add_switch, Repeat::many},
      {"--search-budget", "TIME", "All that --explain may spend on one case (default: 10m)",
       set_parsed(settings.budget, parse_positive_duration)}}});
}

OptionGroup slurm_options(WorkOptions& options) {
  const auto parse_shards = [](const std::string& text) -> Result<std::uint64_t> {
    return TRY(parse_shard("1/" + text)).count;
  };
  return scoped(
    Scope::delivery,
    {"Slurm",
     {{"--slurm", "N", "Run in N shards, as a job array", set_parsed(options.slurm_shards, parse_shards)},
      {"--slurm-at-once", "N", "Let at most N of those shards run at the same time",
       set_parsed(options.slurm_at_once, parse_positive_count)},
      {"--sbatch", "OPTION", "For sbatch, as in --sbatch=--partition=gpu", add_text(options.sbatch_options),
       Repeat::many}}});
}

Option fail_on_option(WorkOptions& options, const Strings& choices) {
  const Setter add = [&options, choices](const std::string& text) -> Result<> {
    for (const std::string_view choice : split(text, ',')) {
      if (!has(choices, choice)) {
        return bad_input("'{}' is not one of {}", choice, join(choices, ", "));
      }
      options.fail_on_inconclusive |= choice == "inconclusive";
      options.fail_on_unchecked |= choice == "unchecked";
    }
    return {};
  };
  return {"--fail-on",
          "WHAT",
          "Exit 1 also for a case that is " + replace_all(join(choices, " or "), "slower or ", ""),
          add,
          Repeat::many,
          Scope::method};
}

Option history_option(std::string& file) {
  return {"--history",    "FILE",       "The history file (default: the suite's)",
          set_text(file), Repeat::once, Scope::place};
}

Option sanitize_option(WorkOptions& options) {
  return {"--sanitize",
          "KIND",
          "address or leak: check the outputs with that sanitizer preloaded",
          set_parsed(options.sanitizer, parse_choice<Sanitizer>),
          Repeat::once,
          Scope::method};
}

OptionGroup resource_options(WorkOptions& options) {
  Settings& settings = options.settings;
  settings.locks.folder = get_env("PACELINE_LOCK_DIR").value_or("");
  const auto parse_folder = [](const std::string& text) { return Result<fs::path>(absolute_path(text)); };
  const auto with_default = [](std::string_view help, Duration timeout) {
    return fmt::format("{} (default: {:g}s)", help, Seconds(timeout).count());
  };
  return scoped(
    Scope::subject,
    {"Resources",
     {
       {"-j,--jobs", "N", "Compiles at once (default: the number of cores)",
        set_parsed(settings.jobs, parse_positive_count)},
       {"--gpu-jobs", "N", "Cases at once on one GPU, while nothing is timed (default: 1)",
        set_parsed(settings.gpu_jobs, parse_positive_count)},
       {"--compile-timeout", "TIME", with_default("For one compile", settings.compile_timeout),
        set_parsed(settings.compile_timeout, parse_positive_duration)},
       {"--run-timeout", "TIME", with_default("For one run of a runtime tool", settings.run_timeout),
        set_parsed(settings.run_timeout, parse_positive_duration)},
       {"--memory-limit", "SIZE", "Resident memory of one tool with its children, such as 8GB",
        set_parsed(settings.memory_limit, parse_size)},
       {"--lock-timeout", "TIME",
        with_default("For one wait until other paceline processes leave the machine", settings.locks.timeout),
        set_parsed(settings.locks.timeout, parse_positive_duration)},
       {"--lock-dir", "DIR", "Where processes take turns (default: $PACELINE_LOCK_DIR, else /tmp)",
        set_parsed(settings.locks.folder, parse_folder), Repeat::once, Scope::place},
       cache_option(options.cache_dir),
       {"--no-cache", "", "Compile afresh, and keep the modules in the output folder",
        set_true(options.no_cache)},
     }});
}

std::vector<Option> format_options(Presentation& output) {
  return {
    {"--format", "F", "What goes to stdout: " + join(names_of<ReportFormat>(), ", "),
     set_parsed(output.format, parse_choice<ReportFormat>)},
    {"--json", "", "The same as --format json: the record", set_to(output.format, ReportFormat::json)},
    {"-v,--verbose", "", "Also show the details: kernels, causes, and all that was tried",
     set_to(output.detail, Detail::everything)},
  };
}

OptionGroup output_options(WorkOptions& options) {
  OptionGroup group{"Output", format_options(options.output)};
  append(group.options,
         {
           {"--out", "DIR", "Where results go (default: paceline-out/RUN_ID, linked as paceline-out/latest)",
            set_text(options.out)},
           {"--revision", "LABEL", "What was measured (default: the git commit, else IREE's version)",
            set_text(options.revision), Repeat::once, Scope::place},
           {"--machine", "LABEL", "Where it was measured (default: the CPU and its core count)",
            set_text(options.machine), Repeat::once, Scope::place},
         });
  return scoped(Scope::delivery, group);
}

} // namespace paceline
