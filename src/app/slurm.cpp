#include "app/slurm.hpp"

#include "base/interrupt.hpp"
#include "diagnose/diagnose.hpp"
#include "record/merge.hpp"
#include "record/outcome.hpp"
#include "record/record_json.hpp"

#include <numeric>

namespace paceline {
namespace {

struct QueuedShard {
  int shard = 0;
  std::string reason; // why it has not started, if Slurm says
};

constexpr const char* k_queue_format = "--format=%K|%T|%r";

std::vector<QueuedShard> parse_queue(std::string_view text) {
  std::vector<QueuedShard> queue;
  for (const std::string_view line : split_lines(text)) {
    const auto fields = split(line, '|');
    if (const auto shard = parse_number<int>(trim(fields.front()))) {
      const bool has_reason = fields.size() > 2 && fields[1] == "PENDING" && trim(fields[2]) != "None";
      queue.push_back({*shard, has_reason ? shorten(trim(fields[2]), 200) : ""});
    }
  }
  return queue;
}

// Slurm accepts a job that is over a limit, and then keeps it queued until an administrator steps in.
bool waits_for_ever(std::string_view reason) {
  return has(Strings{"PartitionTimeLimit", "PartitionNodeLimit", "PartitionConfig", "BadConstraints",
                     "DependencyNeverSatisfied", "InvalidAccount", "InvalidQOS", "AccountNotAllowed",
                     "QOSNotAllowed"},
             reason) ||
         contains(reason, "PerJob") || reason.starts_with("JobHeld");
}

// The console drops repeated messages, so this can be called at every poll.
void tell_reasons(const std::string& job, const std::vector<QueuedShard>& queue, Progress& progress) {
  for (const auto& [shard, reason] : queue) {
    if (reason.empty()) {
      continue;
    }
    const std::string news = fmt::format("job {} is queued, and Slurm's reason is {}", job, reason);
    if (waits_for_ever(reason)) {
      progress.warn(
        news + "\nit will not start by itself; Ctrl-C cancels it, and --sbatch changes what it asks for");
    } else {
      progress.note(news);
    }
  }
}

// One submission of some of the shards. The destructor cancels the job if it has not ended.
class JobArray {
public:
  JobArray(const SlurmJob& job, fs::path folder, int attempt)
    : m_job(job), m_folder(std::move(folder)), m_attempt(attempt) {}
  JobArray(const JobArray&) = delete;
  JobArray& operator=(const JobArray&) = delete;

  ~JobArray() {
    if (!m_id.empty()) {
      ignore_error(run_process({.argv = {"scancel", m_id},
                                .env = on_its_cluster(),
                                .hidden_env_prefix = "SCANCEL_",
                                .is_cleanup = true}));
    }
  }

  std::string name_of(int shard) const { return fmt::format("{}.{}", shard, m_attempt); }

  Result<std::string> submit(const std::vector<int>& shards) {
    Command sbatch{.argv = {"sbatch", "--job-name=paceline"},
                   .limits = {5min},
                   .is_cleanup = true}; // or an interrupt could lose the job's id
    sbatch.env["TMPDIR"] =
      get_env("TMPDIR").value_or("/tmp"); // the tasks inherit it, and would get sbatch's private one
    append(sbatch.argv, m_job.sbatch_options);
    const std::string throttle = m_job.at_once == 0 ? "" : fmt::format("%{}", m_job.at_once);
    append(sbatch.argv,
           {"--parsable", "--no-requeue", "--array=" + join_numbers(shards, ",") + throttle,
            fmt::format("--output={}/%a.{}.log", replace_all(m_folder.string(), "%", "%%"), m_attempt),
            fmt::format("--wrap=exec {} --shard=$SLURM_ARRAY_TASK_ID/{} --out={}/$SLURM_ARRAY_TASK_ID.{}",
                        shell_line(m_job.command), m_job.shards, shell_quote(m_folder.string()), m_attempt)});
    const std::string answer = TRY(run_checked(sbatch, "sbatch", ErrorKind::unavailable)).out;
    const auto [id, cluster] = split_once(trim(answer), ";").value_or(std::pair(trim(answer), ""));
    if (!parse_number<std::uint64_t>(id)) { // scancel would take anything else for an option
      return fail(ErrorKind::unavailable,
                  "sbatch answered '{}' in place of a job's id; see `squeue --me` for the job",
                  shorten(printable(trim(answer)), 200));
    }
    m_cluster = cluster;
    return m_id = id;
  }

  // Calls `on_end` for each shard, once Slurm no longer lists it.
  Result<> wait(std::vector<int> shards, Progress& progress, const std::function<void(int shard)>& on_end) {
    constexpr int k_most_failed_polls = 20;
    Duration pause = 500ms;
    for (int failed_polls = 0; !shards.empty();
         pause = std::min<Duration>(pause + 100ms, 15s)) { // back off, as the controller is shared
      TRY(sleep_for(pause));
      // The user's SQUEUE_ variables could hide the job, or go on listing it after its end.
      const ProcessResult queue =
        TRY(run_process({.argv = {"squeue", "--noheader", "--array", k_queue_format, "--jobs=" + m_id},
                         .env = on_its_cluster(),
                         .hidden_env_prefix = "SQUEUE_"}));
      if (!queue.succeeded() && !contains(queue.err, "Invalid job id")) {
        if (++failed_polls == k_most_failed_polls) {
          return fail(ErrorKind::unavailable, "{}", diagnose(queue, ToolFamily::other, "squeue").message);
        }
        continue;
      }
      failed_polls = 0;
      const std::vector<QueuedShard> listed = parse_queue(queue.out);
      tell_reasons(m_id, listed, progress);
      const auto ended = std::ranges::stable_partition(
        shards, [&](int shard) { return std::ranges::count(listed, shard, &QueuedShard::shard) > 0; });
      std::ranges::for_each(ended, on_end);
      shards.erase(ended.begin(), ended.end());
    }
    m_id.clear();
    return {};
  }

private:
  Environment on_its_cluster() const {
    return m_cluster.empty() ? Environment() : Environment{{"SLURM_CLUSTERS", m_cluster}};
  }

  const SlurmJob& m_job;
  fs::path m_folder;
  int m_attempt;
  std::string m_id;
  std::string m_cluster; // if sbatch named one
};

class Gatherer {
public:
  Gatherer(Env& env, const Strings& ids, const ResultSink& sink) : m_env(env), m_sink(sink) {
    for (const std::string& id : ids) {
      m_awaited.emplace(id, m_awaited.size());
    }
  }

  // Passes on a shard's results, and returns whether its record is complete. The first result of a case is
  // kept, so that a rerun cannot hide a finding.
  bool take(const std::string& shard_name) {
    const std::string folder = "shards/" + shard_name;
    Record record = read_record(m_env.out.path() / folder).value_or(Record());
    for (CaseResult& result : record.cases) {
      if (const auto awaited = m_awaited.extract(result.id)) {
        m_sink(awaited.mapped(), moved_below(std::move(result), folder));
      }
    }
    return record.complete;
  }

  void give_up(const std::string& why) {
    for (const auto& [id, position] : m_awaited) {
      m_sink(
        position,
        {.id = id, .status = failed_with(Stage::run, {ErrorKind::unavailable, why, "slurm: lost shard"})});
    }
  }

private:
  Env& m_env;
  const ResultSink& m_sink;
  std::map<std::string, std::size_t> m_awaited; // positions, by id
};

} // namespace

Result<> run_on_slurm(Env& env, const SlurmJob& job, const Strings& ids, const ResultSink& sink) {
  const fs::path folder = TRY(env.out.claim_folder("shards"));
  Gatherer gatherer(env, ids, sink);
  std::vector<int> open(job.shards);
  std::iota(open.begin(), open.end(), 1);
  for (int attempt = 1; attempt <= 2 && !open.empty(); ++attempt) {
    JobArray array(job, folder, attempt);
    const std::vector<int> submitted = std::exchange(open, {});
    const Result<std::string> id = array.submit(submitted);
    if (!id && attempt == 1) {
      return Failed(id.error());
    }
    if (!id) {
      env.progress.note(id.error().message);
      gatherer.give_up(id.error().message);
      return {};
    }
    env.progress.note(fmt::format("submitted {} as job {}", count_of(submitted.size(), "shard"), *id));
    env.progress.begin("on Slurm", submitted.size());
    const auto on_end = [&](int shard) {
      const bool is_whole = gatherer.take(array.name_of(shard));
      if (!is_whole) {
        open.push_back(shard);
      }
      env.progress.step_done(fmt::format("shard {}/{}: {}", shard, job.shards, is_whole ? "done" : "lost"));
    };
    const Result<> waited = array.wait(submitted, env.progress, on_end);
    if (!waited) {
      std::ranges::for_each(submitted, [&](int shard) { gatherer.take(array.name_of(shard)); });
      if (waited.error().kind != ErrorKind::interrupted) {
        gatherer.give_up(waited.error().message);
      }
      return {};
    }
  }
  gatherer.give_up(
    fmt::format("its shard, {} of {}, was lost twice; see the logs in the output folder's shards/",
                join_numbers(open, " or "), job.shards));
  return {};
}

} // namespace paceline
