#include "app/workspace.hpp"

#include "app/github.hpp"
#include "app/slurm.hpp"
#include "app/tarball.hpp"
#include "base/file_lock.hpp"
#include "base/process/host.hpp"
#include "history/history_file.hpp"
#include "record/bundle.hpp"
#include "stages/shared/device_pool.hpp"

#include <random>

namespace paceline {
namespace {

// The link is replaced by a rename, so that it always leads somewhere.
void link_as_latest(const std::string& run_id) {
  const fs::path folder = k_runs_folder;
  const fs::path draft = folder / ("." + run_id);
  std::error_code ignored;
  const bool is_free = fs::is_symlink(folder / "latest", ignored) || !fs::exists(folder / "latest", ignored);
  if (is_free && make_symlink(run_id, draft)) {
    ignore_error(move_file(draft, folder / "latest"));
  }
}

Result<> add_to_history(const std::string& file, const Record& record) {
  Database history = TRY(open_history(file, IfMissing::create));
  TRY(add_runs(history, {record}));
  return {};
}

} // namespace

Strings locations_in(const std::vector<Case>& cases) {
  Strings locations;
  for (const Case& spec : cases) {
    Model model = spec.model;
    ignore_error(for_each_location(model, [&](std::string_view /*role*/, std::string& location) {
      locations.push_back(std::move(location));
      return Result<>();
    }));
  }
  return locations;
}

Result<std::unique_ptr<Workspace>> Workspace::open(RecordKind command, const WorkOptions& options,
                                                   const Strings& inputs, Store& cache, Progress& progress) {
  if (command != RecordKind::run && options.margin && options.margin <= options.settings.threshold) {
    return bad_input(
      "--margin must be larger than --threshold, or a change between them could never be decided");
  }
  if (!options.history.empty()) {
    TRY(open_history(options.history, IfMissing::create)); // better to fail now than after the run
  }
  std::unique_ptr<Workspace> workspace(new Workspace(options, progress));
  std::random_device entropy;
  Record& record = workspace->m_record;
  record.command = command;
  record.arguments = words_up_to(Scope::method, options.command_line);
  record.ci_url = github_job_url();
  record.fail_on_inconclusive = options.fail_on_inconclusive;
  record.fail_on_unchecked = options.fail_on_unchecked;
  record.started = utc_now("%FT%TZ");
  record.run_id = fmt::format("{}-{:06x}", utc_now("%Y%m%d-%H%M%S"), entropy() % 0x1000000);
  record.seed = static_cast<std::int64_t>(options.seed.value_or(entropy()));

  const fs::path folder =
    options.out.empty() ? fs::path(k_runs_folder) / record.run_id : fs::path(options.out);
  Strings needed = report_file_names();
  if (command == RecordKind::build) {
    needed.emplace_back(k_bundle_file);
  }
  workspace->m_out = TRY(OutputFolder::open(folder, needed, inputs));
  if (options.out.empty()) {
    link_as_latest(record.run_id);
  }
  if (options.no_cache) {
    const fs::path artifacts = TRY(workspace->m_out->claim_folder("artifacts"));
    TRY(open_lock_file(artifacts / k_store_lock_name)); // marks it as a cache, even if it holds other files
    workspace->m_own_artifacts = TRY(Store::open(artifacts));
  }
  Settings settings = options.settings;
  settings.margin = options.margin.value_or(settings.threshold + 0.02);
  if (options.sanitizer) {
    settings.preloaded = TRY(libraries_to_preload(*options.sanitizer, cache));
  }
  settings.machine = options.machine.empty() ? host_label() : options.machine;
  settings.machine_is_given = !options.machine.empty();
  settings.seed = static_cast<std::uint64_t>(record.seed);
  Store& artifacts = options.no_cache ? *workspace->m_own_artifacts : cache;
  workspace->m_env = std::make_unique<Env>(cache, artifacts, *workspace->m_out, progress, settings);

  return workspace;
}

// A misspelt name, or an interrupt at the start, must not overwrite the results of an earlier run.
bool Workspace::keeps_earlier_results() const {
  return m_has_found_nothing && m_out->has_earlier(k_record_file);
}

void Workspace::add(std::size_t position, CaseResult result) {
  const std::scoped_lock lock(m_mutex);
  const Failure* const failure = result.failure();
  if (failure == nullptr || failure->stage != Stage::fetch || failure->kind != ErrorKind::bad_input) {
    m_has_found_nothing = false;
  }
  if (result.machine.empty()) {
    result.machine = m_env->settings.machine;
  }
  const auto place = std::ranges::lower_bound(m_positions, position);
  const auto own = m_record.cases.begin() + (place - m_positions.begin());
  if (place != m_positions.end() && *place == position) {
    *own = std::move(result);
  } else {
    m_positions.insert(place, position);
    m_record.cases.insert(own, std::move(result));
  }
  if (keeps_earlier_results()) {
    return;
  }
  // Saving takes longer as the record grows, so saves are spaced to take about 1% of the time.
  constexpr int k_pause_per_save = 100;
  const bool is_small = m_positions.size() <= 20;
  if (const auto started = Clock::now(); is_small || started >= m_next_save) {
    if (const auto saved = m_out->write(k_record_file, render(m_record, ReportFormat::json)); !saved) {
      m_progress.warn(saved.error().message);
    } else {
      // Remove the earlier run's reports now. If we are killed, they could be mistaken for this run's.
      std::ranges::for_each(report_file_names(),
                            [&](const std::string& name) { m_out->remove_earlier(name); });
    }
    m_next_save = Clock::now() + (k_pause_per_save * (Clock::now() - started));
  }
}

void Workspace::show_so_far() {
  const std::scoped_lock lock(m_mutex);
  if (const Result<> saved = write_report_files(*m_out, m_record); !saved) {
    m_progress.warn(saved.error().message);
  }
  m_progress.show([&](std::size_t width) {
    return render_so_far(m_record, {{.width = width}, m_options.output.detail, display_path(m_out->path())});
  });
  m_progress.note(fmt::format("these results are saved in {}; --explain now looks for the causes",
                              shell_quote(display_path(m_out->path()))));
}

Result<> Workspace::run(const Strings& ids, const std::function<void()>& run_here) {
  if (m_options.slurm_shards == 0 && m_options.slurm_at_once != 0) {
    return bad_input("--slurm-at-once goes with --slurm");
  }
  if (m_options.slurm_shards == 0) {
    run_here();
    return {};
  }
  const auto is_shard = [](const GivenOption& option) { return option.word.starts_with("--shard="); };
  if (std::ranges::any_of(m_options.command_line, is_shard) || !m_options.capture_tarball.empty()) {
    return bad_input("--slurm cannot be combined with --shard or --capture-tarball");
  }
  std::error_code ignored;
  SlurmJob job{{fs::read_symlink("/proc/self/exe", ignored).string(), std::string(name_of(m_record.command))},
               m_options.slurm_shards,
               m_options.sbatch_options,
               m_options.slurm_at_once};
  append(job.command, words_up_to(Scope::place, m_options.command_line));
  if (m_record.command == RecordKind::run ||
      m_record.command == RecordKind::tune) { // its history may come from the suite
    job.command.emplace_back("--no-store");
  }
  if (m_record.command != RecordKind::test && !m_options.seed) {
    job.command.push_back(fmt::format("--seed={}", m_record.seed));
  }
  return run_on_slurm(*m_env, job, ids, sink());
}

Conclusion Workspace::finish(std::size_t expected_cases,
                             const std::function<Result<>(const Record&)>& write_more) {
  m_record.complete = m_positions.size() == expected_cases;
  if (keeps_earlier_results() && expected_cases > 0) {
    return {std::move(m_record), m_out->path(),
            bad_input("nothing was run, so {} still holds the earlier results", display_path(m_out->path()))};
  }
  Result<> saved = write_report_files(*m_out, m_record);
  if (saved && m_record.complete && write_more) {
    saved = write_more(m_record);
  }
  if (saved && (m_record.complete || !write_more)) {
    saved = m_out->finish();
  }
  if (saved && !m_options.capture_tarball.empty()) {
    saved = pack_folder(m_out->path() / "traces", m_options.capture_tarball);
  }
  if (saved && m_record.complete && !m_options.history.empty()) {
    saved = add_to_history(m_options.history, m_record);
  }
  return {std::move(m_record), m_out->path(), std::move(saved)};
}

} // namespace paceline
