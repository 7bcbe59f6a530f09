#include "experiments/fault/cause/kernel.hpp"

#include "base/parallel.hpp"
#include "experiments/fault/good_side.hpp"
#include "iree/flags/compiler_flags.hpp"
#include "iree/flags/inspection_flags.hpp"
#include "mlir/dissolve.hpp"
#include "trace/kernel_name.hpp"

#include <cmath>

namespace paceline {
namespace {

using Sites = std::vector<ir::Dispatch>;

template <typename Nodes>
Sites touching(Sites dispatches, const Nodes& nodes) {
  std::erase_if(dispatches, [&](const ir::Dispatch& dispatch) {
    return std::ranges::none_of(nodes, [&](ir::NodeId id) { return dispatch.nodes.contains(id); });
  });
  return dispatches;
}

Strings kernels_in(const Sites& dispatches) {
  Strings kernels;
  for (const ir::Dispatch& dispatch : dispatches) {
    if (!has(kernels, dispatch.kernel)) {
      kernels.push_back(dispatch.kernel);
    }
  }
  return kernels;
}

// Compiles each candidate's executable alone, and returns the kernels that show the failure.
Result<Strings> kernels_that_fail(const Inquest& inquest, const Strings& candidates) {
  Workbench& bench = inquest.bench;
  const CompilerOutput dumped = TRY(bench.run_compiler(bench.request_for(
    inquest.bad.recipe, inquest.run.prepared.source.file, flags_to_dump_executables("exe"))));
  const std::vector<fs::path> files = list_folder(dumped.folder / "exe");
  std::vector<Sign> signs(candidates.size(), Sign::unknown);
  parallel_for(candidates.size(), bench.env().settings.jobs, [&](std::size_t index) {
    // The blank keeps main_dispatch_1 from finding main_dispatch_10.
    const std::string symbol = fmt::format("@{} ", candidates[index]);
    const auto file =
      std::ranges::find_if(files, [&](const fs::path& one) { return file_contains(one, symbol); });
    if (file != files.end()) {
      signs[index] = bench.look_for(inquest.symptom, inquest.bad.recipe, {.file = *file});
    }
  });
  Strings failing;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    if (signs[i] == Sign::shows) {
      failing.push_back(candidates[i]);
    }
  }
  return failing;
}

// The output of each kernel of a reproducer.
class Capture {
public:
  static Result<Capture> of(const Inquest& inquest, const ir::Piece& piece) {
    Workbench& bench = inquest.bench;
    const Excerpt source = TRY(inquest.excerpt_of(piece));
    const auto flow = TRY(print_kernels(bench, inquest.bad.recipe, source.file));
    Capture capture(inquest, TRY(ir::tapped(flow->program.module, source.function)), source);
    capture.m_flow = flow;
    Excerpt& excerpt = capture.m_excerpt;
    excerpt.file = *excerpt.folder / "tapped.mlir";
    excerpt.function = capture.m_tapped.function;
    excerpt.result_count = capture.m_tapped.result_count + capture.m_tapped.taps.size();
    TRY(ir::write_program(excerpt.file, capture.m_tapped.module, flow->program));
    capture.m_made = TRY(capture.call_on(inquest.bad.recipe));
    return capture;
  }

  // Kernels run in order, so the first one to output a NaN had none in its inputs.
  Result<std::optional<ir::Dispatch>> first_with_nan() const {
    bool is_harmful = m_inquest->symptom.kind == Symptom::Kind::nan;
    for (const Deviation& deviation : TRY(deviations_of(m_made.values, m_excerpt.expected))) {
      is_harmful = is_harmful || std::isinf(deviation.absolute);
    }
    if (!is_harmful) {
      return std::nullopt;
    }
    return first_where(
      [&](std::size_t result) -> Result<bool> { return has_nan(TRY(tensor_in(m_made.values[result]))); });
  }

  // The first kernel whose output differs from a correct build for vmvx, which points to its generated code.
  Result<std::optional<ir::Dispatch>> first_miscompiled() const {
    const Recipe vmvx = on_vmvx(m_inquest->bad.recipe);
    Result<Returned> other = call_on(vmvx);
    if (!is_right(other)) { // all targets share the passes that tile a kernel
      Excerpt plain = m_excerpt;
      plain.file = *plain.folder / "dissolved.mlir";
      TRY(ir::write_program(plain.file, ir::with_kernels_dissolved(m_tapped.module), m_flow->program));
      other = m_inquest->bench.compile_and_call(vmvx, plain);
    }
    if (!is_right(other)) {
      return std::nullopt;
    }
    const std::vector<Deviation> deviations = TRY(deviations_of(m_made.values, other->values));
    return first_where(
      [&](std::size_t result) -> Result<bool> { return deviations[result].relative() > limit_of(result); });
  }

  // The first kernel that completes an operation, and outputs the right number of elements but wrong values.
  Result<std::optional<ir::Dispatch>> first_with_wrong_value() const {
    return first_where([&](std::size_t result) -> Result<bool> {
      const Tensor made = TRY(tensor_in(m_made.values[result]));
      bool is_due = false;
      for (const auto& [port, value] : m_inquest->bad.values.at) {
        const std::size_t tap = result - m_tapped.result_count;
        if (!m_tapped.taps[tap].nodes.contains(port.node) ||
            value.type.element_count() != made.type.element_count()) {
          continue;
        }
        if (unordered_deviation_of(made, TRY(tensor_in(value))).relative() <= limit_of(result)) {
          return false;
        }
        is_due =
          is_due || touching(m_tapped.taps, ir::Nodes{port.node}).back().kernel == m_tapped.taps[tap].kernel;
      }
      return is_due;
    });
  }

private:
  Capture(const Inquest& inquest, ir::Tapped tapped, Excerpt excerpt)
    : m_inquest(&inquest), m_tapped(std::move(tapped)), m_excerpt(std::move(excerpt)) {}

  // The tapped module needs the `abi` phase for its new results. The phases from there to `flow` are skipped,
  // since they would rewrite its kernels.
  Result<Returned> call_on(const Recipe& recipe) const {
    Workbench& bench = m_inquest->bench;
    const CompilerOutput wrapped =
      TRY(bench.run_compiler(bench.request_for(recipe, m_excerpt.file, flags_to_stop_after("abi"))));
    TRY(wrapped.outcome);
    Excerpt excerpt = m_excerpt;
    excerpt.file = wrapped.folder / k_source_name;
    TRY(move_file(wrapped.folder / k_module_name, excerpt.file));
    return bench.compile_and_call(with_flags(recipe, flags_to_resume_after("flow")), excerpt);
  }

  bool is_right(const Result<Returned>& returned) const {
    if (!returned) {
      return false;
    }
    const Result<std::vector<Deviation>> deviations = deviations_of(returned->values, m_excerpt.expected);
    for (std::size_t i = 0; deviations && i < m_excerpt.limits.size(); ++i) {
      if (deviations->at(i).relative() > m_excerpt.limits[i]) {
        return false;
      }
    }
    return deviations.has_value();
  }

  // The limit is generous, since a correct kernel's output may have far more rounding error than the piece's
  // results.
  double limit_of(std::size_t result) const {
    return std::max(std::ranges::max(m_excerpt.limits),
                    std::sqrt(epsilon_of(m_made.values[result].type.element)));
  }

  Result<std::optional<ir::Dispatch>>
  first_where(const std::function<Result<bool>(std::size_t)>& is_guilty) const {
    for (std::size_t tap = 0; tap < m_tapped.taps.size(); ++tap) {
      if (TRY(is_guilty(m_tapped.result_count + tap))) {
        return m_tapped.taps[tap];
      }
    }
    return std::nullopt;
  }

  const Inquest* m_inquest;
  std::shared_ptr<const Printed> m_flow;
  ir::Tapped m_tapped;
  Excerpt m_excerpt;
  Returned m_made;
};

std::optional<ir::Dispatch> guilty_in_reproducer(const Inquest& inquest, const ir::Piece& piece) {
  const Result<Capture> capture = Capture::of(inquest, piece);
  if (!capture) {
    return std::nullopt;
  }
  if (inquest.symptom.kind == Symptom::Kind::wrong_values) {
    if (auto miscompiled = capture->first_miscompiled().value_or(std::nullopt)) {
      inquest.fault.phase = k_code_generation_phase;
      inquest.fault.notes.emplace_back(
        "The kernel is right when it is built for vmvx, so the fault lies in the "
        "code that is made for it.");
      return miscompiled;
    }
  }
  const auto with_nan = capture->first_with_nan().value_or(std::nullopt);
  return with_nan || inquest.symptom.kind == Symptom::Kind::nan
           ? with_nan
           : capture->first_with_wrong_value().value_or(std::nullopt);
}

// The model's kernels that correspond to the reproducer's kernel `guilty`. Names may differ, since the model
// has other operations around them.
Sites counterparts_of(const ir::Dispatch& guilty, const Sites& candidates) {
  const Sites overlapping = touching(candidates, guilty.nodes);
  Sites alike = overlapping;
  std::erase_if(alike, [&](const ir::Dispatch& dispatch) {
    return !parse_kernel_name(dispatch.kernel)
              .description.starts_with(parse_kernel_name(guilty.kernel).description);
  });
  if (!alike.empty()) {
    return alike;
  }
  return overlapping.empty() ? candidates : overlapping;
}

} // namespace

Result<Sites> dispatches_of_model(const Inquest& inquest) {
  const ir::Program& program = inquest.bad.source->program;
  const auto folder = TRY(inquest.bench.scratch());
  TRY(ir::write_program(*folder / k_source_name, ir::numbered(program.module, inquest.bad.graph), program));
  const auto flow = TRY(
    print_kernels(inquest.bench, inquest.bad.recipe, *folder / k_source_name, flags_to_leave_out_weights()));
  return ir::dispatches_in(flow->program.module);
}

void name_kernels(const Inquest& inquest, const ir::Piece& piece) {
  using enum Symptom::Kind;
  Fault& fault = inquest.fault;
  const Sites all = dispatches_of_model(inquest).value_or(Sites());
  if (inquest.symptom.kind == compile_failure && !all.empty()) {
    // An operation that is folded into an earlier one can lose its location, so the earlier ones are searched
    // too.
    constexpr int k_steps_back = 3;
    std::set<ir::NodeId> near(piece.operations.begin(), piece.operations.end());
    for (int step = 0; step < k_steps_back; ++step) {
      for (const ir::NodeId id : std::set(near)) {
        near.insert(inquest.bad.graph.nodes[id].inputs.begin(), inquest.bad.graph.nodes[id].inputs.end());
      }
    }
    fault.kernels = kernels_that_fail(inquest, kernels_in(touching(all, near))).value_or(Strings());
    return;
  }
  const Sites candidates = touching(all, piece.operations);
  if (candidates.empty()) {
    return;
  }
  const auto guilty =
    inquest.symptom.kind == run_failure ? std::nullopt : guilty_in_reproducer(inquest, piece);
  fault.kernels = kernels_in(guilty ? counterparts_of(*guilty, candidates) : candidates);
  // Even a single kernel is only a candidate unless it was shown to be at fault, since much happens outside
  // kernels.
  fault.kernels_are_candidates =
    fault.kernels.size() > 1 || !guilty || touching(candidates, guilty->nodes).empty();
}

} // namespace paceline
