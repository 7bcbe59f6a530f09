#include "experiments/fault/explain_fault.hpp"

#include "experiments/fault/cause/kernel.hpp"
#include "experiments/fault/cause/phase.hpp"
#include "experiments/fault/good_side.hpp"
#include "experiments/fault/layers.hpp"
#include "experiments/fault/locate.hpp"
#include "experiments/fault/reproducer.hpp"
#include "experiments/fault/rounding.hpp"
#include "experiments/fault/slow_kernel.hpp"
#include "experiments/fault/symptom.hpp"
#include "iree/flags/compiler_flags.hpp"
#include "stages/repro/repro.hpp"
#include "stages/shared/values.hpp"

#include <cmath>

namespace paceline {
namespace {

using enum Symptom::Kind;

constexpr std::string_view k_cut_short = "--search-budget or an interrupt ended the search";

Result<std::shared_ptr<const Printed>> print_model(const CaseRun& run, Workbench& bench) {
  if (is_compiled(run.spec().model)) {
    return bad_input("it is compiled already; name its source in place of a module or a bundle");
  }
  if (run.prepared.call.sequence) {
    return bad_input("a sequence of calls cannot be cut; make the call in question a model of its own");
  }
  if (is_lone_executable(run.prepared.source.file)) {
    return bad_input("it is one executable already, which has no function to cut");
  }
  return at("its source cannot be read", print_source(bench, recipe_of(run, ""), run.prepared.source.file));
}

// Suggests twice the largest error, rounded to one digit. For integers it is the largest error itself.
void suggest_tolerance(const Complaint& complaint, Fault& fault) {
  for (std::size_t i = 0; i < complaint.deviations.size(); ++i) {
    const double error = complaint.deviations[i].absolute;
    if (error == 0 || !std::isfinite(error)) {
      continue;
    }
    if (complaint.actual.values[i].type.element.is_float()) {
      const double atol = parse_number<double>(fmt::format("{:.0e}", 2 * error)).value_or(error);
      fault.atol = std::max(fault.atol.value_or(0), atol);
    } else {
      fault.int_atol =
        std::max(fault.int_atol.value_or(0), static_cast<std::uint64_t>(std::min(error, 1e18)));
    }
  }
}

// For a model of one operation, the expected outputs are all the reference values that are needed.
bool take_expected_values(Inquest& inquest, const Complaint& complaint) {
  Specimen& bad = inquest.bad;
  if (bad.graph.operations().size() != 1 || !complaint.is_first_call) {
    return false;
  }
  for (std::size_t i = 0; i < std::min(bad.graph.returned.size(), complaint.expected.size()); ++i) {
    if (complaint.expected[i].form != ValueForm::ignored) {
      bad.values.at.emplace(bad.graph.ports.at(bad.graph.returned[i].name), complaint.expected[i]);
    }
  }
  inquest.good = {.title = "the expected values", .is_hearsay = true};
  inquest.fault.notes.emplace_back(
    "No other build gives the expected values either, so check that they are right.");
  return true;
}

Result<Located> locate_difference(Inquest& inquest, const Complaint& complaint, const CaseRun* base) {
  if (TRY(find_good_side(inquest, base)) || take_expected_values(inquest, complaint)) {
    // The same build rounds the common parts of two sources identically, so little slack is needed.
    if (const auto& good = inquest.good; good && good->twin && good->has_other_source &&
                                         good->twin->recipe.flags == inquest.bad.recipe.flags) {
      inquest.slack = 2;
    }
    return locate_wrong_values(inquest, complaint);
  }
  if (has_nan(TRY(tensor_in(complaint.actual.values[complaint.worst()]))) &&
      !std::isfinite(complaint.error())) {
    inquest.symptom.kind = nan;
    return locate_nan(inquest);
  }
  if (complaint.error() < k_most_rounding && is_as_sensitive(inquest, complaint).value_or(false)) {
    return Located{FaultStatus::rounding};
  }
  return bad_input("no other build gives the expected values, so the right value of each operation is not "
                   "known; check the expected values");
}

void note_other_faults(const Inquest& inquest, const Complaint& complaint, const ir::Piece& piece) {
  const ir::Graph& graph = inquest.bad.graph;
  const Flow flow = inquest.bad.flow_for(inquest.symptom.kind);
  for (std::size_t i = 0; i < std::min(graph.returned.size(), complaint.deviations.size()); ++i) {
    if (complaint.deviations[i].absolute == 0 || !complaint.is_first_call) {
      continue;
    }
    const ir::Nodes behind = with_ancestors(flow, graph.sources_of(graph.returned[i]));
    if (std::ranges::none_of(piece.operations,
                             [&](ir::NodeId id) { return std::ranges::binary_search(behind, id); })) {
      inquest.fault.notes.push_back(fmt::format("Result {} is wrong too, for another reason.", i + 1));
      return;
    }
  }
}

class FaultSearch {
public:
  FaultSearch(const FaultRequest& request, CaseResult& result, Workbench& bench)
    : m_request(request), m_run(request.run), m_result(result), m_bench(bench) {}

  Explanation explain(const Symptom& symptom, const Result<std::optional<Complaint>>& complaint) {
    m_bench.env().progress.begin("locating the fault of " + m_result.id, k_unknown_steps);
    if (const Result<> done = complaint ? search(symptom, *complaint) : Failed(complaint.error()); !done) {
      m_fault.notes.push_back(fmt::format("It was not located: {}.", m_bench.is_out_of_time()
                                                                       ? k_cut_short
                                                                       : first_line(done.error().message)));
      m_fault.compiles = m_bench.compiles();
    } else if (m_bench.is_out_of_time()) {
      m_fault.notes.emplace_back(
        "--search-budget or an interrupt ended the search, so this is what was known then.");
    }
    Explanation explanation{.tried = m_tried, .untried = 0, .fault = m_fault};
    if (m_fault.cure) {
      explanation.flags = m_fault.cure->flags;
      explanation.undo = m_fault.cure->undo;
      explanation.restored = 1;
    }
    return explanation;
  }

private:
  // A compile failure can be in any public function, not only in the one that is called.
  Strings functions_to_try(const Printed& source, const Symptom& symptom) const {
    const std::string& called = m_run.prepared.call.function;
    Strings functions = ir::public_functions(source.program.module);
    if (symptom.kind != compile_failure && !called.empty()) {
      return {called};
    }
    std::ranges::stable_partition(
      functions, [&](const std::string& name) { return name == m_run.spec().model.function; });
    return functions;
  }

  Result<> search(const Symptom& symptom, const std::optional<Complaint>& complaint) {
    const auto source = TRY(print_model(m_run, m_bench));
    std::optional<std::vector<Value>> inputs;
    if (symptom.kind != compile_failure) {
      inputs = complaint ? complaint->call.call.inputs
                         : TRY(settle_values(m_bench.env().artifacts, m_run.prepared.call.inputs));
    }
    Result<> outcome = bad_input("its module has no public function");
    for (const std::string& function : functions_to_try(*source, symptom)) {
      Result<Specimen> bad = specimen_of(recipe_of(m_run, "head"), source, function, inputs);
      if (!bad) {
        outcome = Failed(bad.error());
        continue;
      }
      Inquest inquest{m_run, m_bench, symptom,           std::move(*bad), complaint,
                      {},    {},      k_beyond_rounding, m_fault};
      m_fault.model_operations = inquest.bad.graph.operations().size();
      const Result<Located> located = locate(inquest);
      if (located) {
        return conclude(inquest, *located);
      }
      outcome = Failed(located.error());
    }
    return outcome;
  }

  Result<Located> locate(Inquest& inquest) const {
    if (inquest.symptom.kind == nan) {
      return locate_nan(inquest);
    }
    if (inquest.complaint) {
      return locate_difference(inquest, *inquest.complaint, m_request.base);
    }
    // A failure can be located without a good side, which only adds detail.
    ignore_error(find_good_side(inquest, m_request.base));
    return locate_failure(inquest, line_objected_to(m_run));
  }

  Result<> conclude(const Inquest& inquest, const Located& located) {
    m_fault.status = located.status;
    m_fault.compiles = m_bench.compiles();
    if (inquest.good) {
      m_fault.good_side = inquest.good->title;
    }
    if (located.status == FaultStatus::rounding && inquest.complaint) {
      suggest_tolerance(*inquest.complaint, m_fault);
    }
    if (!located.piece) {
      return {};
    }
    m_fault.operations = describe_operations(inquest, located.piece->operations);
    if (located.status == FaultStatus::rounding) {
      return {};
    }
    if (inquest.complaint) {
      note_other_faults(inquest, *inquest.complaint, *located.piece);
    }
    const Excerpt reproducer = TRY(readable_excerpt(inquest, *located.piece));
    m_result.repro = m_result.repro ? m_result.repro : new_repro_folder(m_run);
    if (const Result<> written = m_result.repro ? write_reproducer(inquest, reproducer, *m_result.repro)
                                                : bad_input("it has no repro folder");
        !written) {
      m_fault.notes.push_back(fmt::format("Its reproducer was not written: {}.", written.error().message));
    }
    confirm(inquest, *located.piece);
    m_fault.compiles = m_bench.compiles();
    m_fault.blame = blame_for(inquest, reproducer);
    if (m_fault.status == FaultStatus::located && !m_bench.is_out_of_time()) {
      name_the_cause(inquest, *located.piece, reproducer);
    }
    return {};
  }

  void confirm(const Inquest& inquest, const ir::Piece& piece) {
    if (inquest.symptom.kind == nan) {
      m_fault.notes.emplace_back(
        "This is where NaN first appears. No build without it was at hand, so it may "
        "also be what the operation is defined to give for these inputs.");
    }
    if (!inquest.good || !inquest.good->twin || m_bench.is_out_of_time()) {
      return;
    }
    const std::string& title = inquest.good->title;
    if (const Sign sign = look_on_good_side(inquest, piece); sign == Sign::shows) {
      m_fault.status = FaultStatus::unknown;
      m_fault.notes.push_back(fmt::format("Cut out, these operations go wrong on {} too, so they may not be "
                                          "what the two sides differ in.",
                                          title));
    } else if (sign == Sign::unknown && !m_bench.is_out_of_time()) {
      m_fault.notes.push_back(fmt::format("The reproducer could not be tried on {}.", title));
    }
  }

  // A recipe that builds the reproducer correctly. It must have the same target, or it could not resume our
  // compile.
  std::optional<Recipe> recipe_to_cross(const Inquest& inquest, const Excerpt& reproducer) const {
    const Recipe& bad = inquest.bad.recipe;
    std::vector<std::function<Result<Recipe>()>> builds;
    if (inquest.good && inquest.good->twin) {
      builds.emplace_back([recipe = inquest.good->twin->recipe] { return recipe; });
    }
    if (bad.toolchain.compiler.value_or(Compiler()).version.number != k_tested_release) {
      builds.push_back(other_releases(bad, m_bench.env()).front());
    }
    for (const auto& build : builds) {
      if (const Result<Recipe> recipe = build();
          recipe && target_flags_among(recipe->flags.compile) == target_flags_among(bad.flags.compile) &&
          m_bench.look_for(inquest.symptom, *recipe, reproducer) == Sign::absent) {
        return *recipe;
      }
    }
    return std::nullopt;
  }

  Blame blame_for(const Inquest& inquest, const Excerpt& reproducer) const {
    const auto& good = inquest.good;
    // Without a side that works, a NaN or a failed run may be the model's correct behaviour for these inputs.
    const bool should_work = good ? !good->is_hearsay : inquest.symptom.kind == compile_failure;
    if (m_fault.status != FaultStatus::located || !should_work) {
      return Blame::unknown;
    }
    if (!good || !good->twin || !good->has_other_source || inquest.symptom.kind == compile_failure) {
      return Blame::iree;
    }
    // A changed source can also expose a compiler bug that both sides have, so other builds are tried too.
    bool has_run = false;
    for (const Recipe& recipe :
         {good->twin->recipe, with_default_flags(inquest.bad.recipe), on_vmvx(inquest.bad.recipe)}) {
      const Sign sign = m_bench.look_for(inquest.symptom, recipe, reproducer);
      if (sign == Sign::absent) {
        return Blame::iree;
      }
      has_run = has_run || sign == Sign::shows;
    }
    return has_run && !m_bench.is_out_of_time() ? Blame::source : Blame::unknown;
  }

  void name_the_cause(const Inquest& inquest, const ir::Piece& piece, const Excerpt& reproducer) {
    if (m_fault.blame == Blame::source) {
      m_fault.notes.emplace_back("No other build of head's operations gives base's values.");
      return;
    }
    inquest.report("looking for the kernel");
    name_kernels(inquest, piece);
    std::optional<Recipe> right =
      find_cure(inquest, reproducer, m_request.users_flags, m_request.passes_with, m_tried);
    inquest.report("looking for the pass");
    if (inquest.symptom.kind == compile_failure) {
      name_failing_pass(inquest, reproducer);
    } else if (!m_fault.phase && !m_bench.is_out_of_time()) {
      right = right ? right : recipe_to_cross(inquest, reproducer);
      if (right) {
        name_parting_pass(inquest, reproducer, *right);
      }
    }
  }

  const FaultRequest& m_request;
  CaseRun& m_run;
  CaseResult& m_result;
  Workbench& m_bench;
  Fault m_fault;
  std::vector<Experiment> m_tried;
};

} // namespace

std::optional<Explanation> explain_fault(const FaultRequest& request, CaseResult& result) {
  Workbench bench(request.run.env(), request.deadline);
  const Symptom symptom = symptom_of(request.run, request.deadline - waking_time());
  const Result<std::optional<Complaint>> complaint = complaint_of(request.run, symptom, bench);
  if (symptom.kind == nan && (!complaint || !*complaint)) {
    return std::nullopt;
  }
  return FaultSearch(request, result, bench).explain(symptom, complaint);
}

Fault explain_slow_kernel(const FaultRequest& request, const std::string& kernel, const CaseResult& result) {
  CaseRun& run = request.run;
  Workbench bench(run.env(), request.deadline);
  Fault fault;
  const auto cut_out = [&]() -> Result<> {
    const Call& call = run.prepared.call;
    Inquest inquest{
      run,
      bench,
      {slow_kernel},
      TRY(specimen_of(recipe_of(run, "head"), TRY(print_model(run, bench)), call.function, call.inputs)),
      {},
      {},
      {},
      k_beyond_rounding,
      fault};
    fault.model_operations = inquest.bad.graph.operations().size();
    return cut_out_slow_kernel(inquest, kernel, *request.base, result.repro.value_or(""));
  };
  run.env().progress.working_on("cutting out " + kernel);
  if (const Result<> done = cut_out(); !done) {
    fault.notes.push_back(
      fmt::format("Its slowest kernel was not cut out: {}.",
                  bench.is_out_of_time() ? k_cut_short : first_line(done.error().message)));
  }
  fault.compiles = bench.compiles();
  return fault;
}

} // namespace paceline
