#include "experiments/fault/cause/phase.hpp"

#include "base/parallel.hpp"
#include "diagnose/crash.hpp"
#include "diagnose/pass_log.hpp"
#include "iree/flags/inspection_flags.hpp"

namespace paceline {
namespace {

constexpr const char* k_phases_folder = "phases";
constexpr std::size_t k_longest_log = std::size_t{64} << 20U;

// The IR dumps of the phases that finished, in order.
std::vector<fs::path> phase_dumps(const CompilerOutput& output) {
  const std::vector<fs::path> files = list_folder(output.folder / k_phases_folder);
  std::vector<fs::path> dumps;
  for (const std::string_view phase : k_compiler_phases) {
    const auto file = std::ranges::find_if(
      files, [&](const fs::path& one) { return one.string().ends_with(fmt::format(".{}.mlir", phase)); });
    if (file == files.end()) {
      break;
    }
    dumps.push_back(*file);
  }
  return dumps;
}

struct Halt {
  std::string phase;
  std::optional<std::string> pass;
};

Result<Halt> find_halt(const Inquest& inquest, const Excerpt& reproducer, std::optional<Duration> timeout) {
  FlagList flags = merge_flags(flags_to_dump_phases(k_phases_folder), flags_to_name_each_pass());
  CompileRequest request = inquest.bench.request_for(inquest.bad.recipe, reproducer.file, flags);
  request.timeout = timeout;
  request.log_limit = k_longest_log;
  const CompilerOutput output = TRY(inquest.bench.run_compiler(request));
  if (output.outcome || !have_same_cause(output.outcome.error().signature, inquest.symptom.signature) ||
      inquest.bench.is_out_of_time()) {
    return fail(ErrorKind::error, "it does not fail so on one thread");
  }
  const std::size_t finished = std::min(phase_dumps(output).size(), k_compiler_phases.size() - 1);
  return Halt{std::string(k_compiler_phases[finished]), last_pass_in(output.log)};
}

// Whether the symptom shows when `good` resumes the compile from the IR in `text`.
std::optional<bool> is_spoilt(const Inquest& inquest, Excerpt excerpt, const Recipe& good,
                              const fs::path& text, std::string_view finished_phase) {
  excerpt.file = text;
  const Sign sign = inquest.bench.is_out_of_time()
                      ? Sign::unknown
                      : inquest.bench.look_for(
                          inquest.symptom, with_flags(good, flags_to_resume_after(finished_phase)), excerpt);
  return sign == Sign::unknown ? std::nullopt : std::optional(sign == Sign::shows);
}

// `before` is the IR that the phase starts from.
Result<std::optional<std::string>> parting_pass(const Inquest& inquest, const Excerpt& reproducer,
                                                const Recipe& good, const fs::path& before,
                                                std::size_t phase) {
  Workbench& bench = inquest.bench;
  const std::string_view previous = phase == 0 ? "start" : k_compiler_phases[phase - 1];
  FlagList flags =
    merge_flags(flags_to_resume_after(previous), flags_to_stop_after(k_compiler_phases[phase]));
  CompileRequest request =
    bench.request_for(inquest.bad.recipe, before, merge_flags(flags, flags_to_print_each_change()));
  request.log_limit = k_longest_log;
  const CompilerOutput output = TRY(bench.run_compiler(request));
  TRY(output.outcome);
  if (output.log.size() >= k_longest_log) {
    return std::nullopt;
  }
  const std::string source = TRY(read_file(before, k_longest_log));
  const std::string resources = source.substr(std::min(source.find("\n{-#"), source.size()));
  const std::vector<PassDump> dumps = pass_dumps_in(output.log);
  const Turn turn = find_turn(dumps.size(), [&](std::size_t index) -> std::optional<bool> {
    const fs::path file = output.folder / fmt::format("after{}.mlir", index);
    return write_file(file, std::string(dumps[index].text) + resources)
             ? is_spoilt(inquest, reproducer, good, file, previous)
             : std::nullopt;
  });
  return turn.is_exact() && turn.latest < dumps.size() ? std::optional(dumps[turn.latest].pass)
                                                       : std::nullopt;
}

} // namespace

void name_failing_pass(const Inquest& inquest, const Excerpt& reproducer) {
  // A hang is also tried with twice the timeout. A pass that hangs is running at both timeouts, unlike one
  // that just happened to be running at the first.
  std::vector<std::optional<Duration>> timeouts{inquest.symptom.timeout};
  if (inquest.symptom.timeout) {
    timeouts.emplace_back(2 * *inquest.symptom.timeout);
  }
  std::vector<std::optional<Halt>> halts(timeouts.size());
  parallel_for(timeouts.size(), inquest.bench.env().settings.jobs, [&](std::size_t index) {
    if (const Result<Halt> halt = find_halt(inquest, reproducer, timeouts[index])) {
      halts[index] = *halt;
    }
  });
  const std::optional<Halt>& first = halts.front();
  const std::optional<Halt>& last = halts.back();
  if (first && last && first->phase == last->phase) {
    inquest.fault.phase = first->phase;
    inquest.fault.pass = first->pass == last->pass ? first->pass : std::nullopt;
  }
}

void name_parting_pass(const Inquest& inquest, const Excerpt& reproducer, const Recipe& good) {
  Workbench& bench = inquest.bench;
  const Result<CompilerOutput> output = bench.run_compiler(
    bench.request_for(inquest.bad.recipe, reproducer.file, flags_to_dump_phases(k_phases_folder)));
  if (!output) {
    return;
  }
  const std::vector<fs::path> dumps = phase_dumps(*output);
  const Turn turn = find_turn(dumps.size(), [&](std::size_t phase) {
    return is_spoilt(inquest, reproducer, good, dumps[phase], k_compiler_phases[phase]);
  });
  Fault& fault = inquest.fault;
  if (turn.earliest == dumps.size() || (turn.earliest == 0 && turn.latest == dumps.size())) {
    return;
  }
  if (!turn.is_exact()) {
    fault.notes.push_back(fmt::format("It first differs from {} in one of the phases from {} to {}.",
                                      good.title, k_compiler_phases[turn.earliest],
                                      k_compiler_phases[std::min(turn.latest, dumps.size() - 1)]));
    return;
  }
  const std::size_t phase = turn.latest;
  fault.phase = k_compiler_phases[phase];
  fault.parts_from = good.title;
  // A compile cannot be resumed from the middle of a phase that generates executables.
  if (!makes_executables(k_compiler_phases[phase])) {
    fault.pass =
      parting_pass(inquest, reproducer, good, phase == 0 ? reproducer.file : dumps[phase - 1], phase)
        .value_or(std::nullopt);
  }
}

} // namespace paceline
