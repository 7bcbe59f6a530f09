#include "experiments/fault/rounding.hpp"

#include "iree/flags/compiler_flags.hpp"

#include <cmath>

namespace paceline {
namespace {

Result<Value> stored(const Tensor& tensor, const TempFolder& folder, std::size_t number) {
  const fs::path file = folder / fmt::format("{}.bin", number);
  TRY(write_file(file, tensor.bytes));
  return Value{ValueForm::raw_file, tensor.type, file.string()};
}

Result<std::vector<Value>> with_each_tensor(std::vector<Value> values, const TempFolder& folder,
                                            const std::function<Tensor(Tensor, std::size_t)>& change) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (values[i].type.element.numbers == Numbers::real && values[i].type.element.bits > 0 &&
        !values[i].storage) {
      values[i] = TRY(stored(change(TRY(tensor_in(values[i])), i), folder, i));
    }
  }
  return values;
}

double worst_of(const std::vector<Deviation>& deviations) {
  return deviations.empty() ? 0 : std::ranges::max(deviations, {}, &Deviation::relative).relative();
}

// The largest magnitude and the largest element count among the float inputs.
Result<std::pair<double, double>> extremes_of(const std::vector<Value>& inputs) {
  double magnitude = 0;
  double count = 1;
  for (const Value& input : inputs) {
    if (input.type.element.bits > 0 && input.type.element.is_float()) {
      const Tensor tensor = TRY(tensor_in(input));
      magnitude = std::max(magnitude, deviation_of(tensor, tensor).scale);
      count = std::max(count, static_cast<double>(tensor.type.element_count()));
    }
  }
  return std::pair(magnitude, count);
}

// Runtimes break ties differently when they quantize, so such results may differ by 1.
bool quantizes(const ir::Graph& graph, const ir::Piece& piece) {
  return std::ranges::all_of(piece.results, [&](ir::NodeId id) {
    const std::string kind = to_lower(ir::kind_of(graph.nodes[id].op));
    return contains(kind, "quantize") || contains(kind, "qlinear") || contains(kind, "rescale");
  });
}

// What a recipe computes with the piece's narrowest floats made wider.
Result<Returned> widened_results(const Inquest& inquest, const ir::Piece& piece, const Recipe& recipe) {
  Workbench& bench = inquest.bench;
  Specimen wide = inquest.bad;
  const ir::Nodes weights = ir::weights_of(wide.graph, piece);
  wide.values.add(TRY(wide.observe(weights, bench)));
  ir::Cut made = wide.cut(piece, weights);
  const bool has_narrow = contains(ir::to_text(made.module), "f16");
  const ElementType type = element_type_named(has_narrow ? "f32" : "f64").value_or(ElementType());
  for (const std::string& narrow : has_narrow ? Strings{"bf16", "f16"} : Strings{"f32"}) {
    ir::widen(made.module, narrow, type.name);
  }
  Excerpt excerpt = TRY(wide.excerpt_of(made, bench));
  excerpt.inputs = TRY(with_each_tensor(excerpt.inputs, *excerpt.folder, [&](Tensor input, std::size_t) {
    return with_floats_as(std::move(input), type);
  }));
  return bench.compile_and_call(has_narrow ? recipe : with_flags(recipe, flags_to_keep_f64()), excerpt);
}

// With wider floats, a rounding error shrinks but a fault remains.
Result<Rounding> judge_widened(const Inquest& inquest, const ir::Piece& piece, const Complaint& complaint) {
  const auto agree = [&](const std::vector<Value>& ours, const std::vector<Value>& theirs) -> Result<bool> {
    constexpr double k_far_smaller = 8;
    return k_far_smaller * worst_of(TRY(deviations_of(ours, theirs))) < complaint.error();
  };
  const Returned ours = TRY(widened_results(inquest, piece, inquest.bad.recipe));
  if (TRY(agree(ours.values, complaint.expected))) {
    return Rounding::is_the_cause;
  }
  // It may be the good side that rounds more.
  if (inquest.good && inquest.good->twin && !inquest.good->has_other_source) {
    const Result<Returned> theirs = widened_results(inquest, piece, inquest.good->twin->recipe);
    if (theirs && TRY(agree(ours.values, theirs->values))) {
      return Rounding::is_the_cause;
    }
  }
  return Rounding::is_ruled_out;
}

} // namespace

bool is_far_beyond_rounding(double error, double epsilon) {
  return error > 4 * std::sqrt(epsilon);
}

Result<bool> is_as_sensitive(const Inquest& inquest, const Complaint& complaint) {
  Workbench& bench = inquest.bench;
  std::vector<bool> wanted(complaint.deviations.size());
  wanted[complaint.worst()] = true;
  const auto movement_with = [&](const std::vector<Value>& inputs) -> Result<double> {
    ModuleCall what = complaint.call;
    what.call.inputs = inputs;
    const Returned moved = TRY(bench.call(what, inquest.bad.recipe.toolchain, wanted));
    return TRY(deviations_of(moved.values, complaint.actual.values))[complaint.worst()].absolute;
  };
  const std::vector<Value>& inputs = complaint.call.call.inputs;
  const double error = complaint.deviations[complaint.worst()].absolute;
  constexpr double k_about = 4;
  // If the same inputs give another output, as with uninitialized memory, the cause is not rounding.
  if (!std::isfinite(error) || k_about * TRY(movement_with(inputs)) >= error) {
    return false;
  }
  for (std::uint64_t seed = 0; seed < 3; ++seed) {
    const auto folder = TRY(bench.scratch());
    const auto nudge = [&](Tensor input, std::size_t index) {
      return nudged(std::move(input), seed + (3 * index));
    };
    const double movement = TRY(movement_with(TRY(with_each_tensor(inputs, *folder, nudge))));
    if (std::isfinite(movement) && k_about * movement >= error) {
      return true;
    }
  }
  return false;
}

Result<Rounding> judge_rounding(const Inquest& inquest, const ir::Piece& piece) {
  Workbench& bench = inquest.bench;
  const Recipe& recipe = inquest.bad.recipe;
  const Excerpt excerpt = TRY(inquest.excerpt_of(piece));
  Complaint complaint{.expected = excerpt.expected};
  complaint.call = bench.call_of(recipe, excerpt, TRY(bench.compile(recipe, excerpt.file)).file);
  complaint.actual =
    TRY(bench.call(complaint.call, recipe.toolchain, std::vector(excerpt.result_count, true)));
  complaint.deviations = TRY(deviations_of(complaint.actual.values, excerpt.expected));

  const Deviation worst = complaint.deviations[complaint.worst()];
  const double epsilon = inquest.bad.epsilon_of(piece.operations);
  const auto [magnitude, count] = TRY(extremes_of(excerpt.inputs));
  const bool has_other_source = inquest.good && inquest.good->has_other_source;
  const bool is_a_tie = !has_other_source && epsilon == 0 && worst.absolute <= 1 && worst.share <= 0.5 &&
                        quantizes(inquest.bad.graph, piece);
  // A single discontinuous operation, such as Round, has no earlier rounding error to magnify.
  const bool may_magnify =
    piece.operations.size() > 1 || (!has_other_source && worst.absolute <= std::sqrt(epsilon) * magnitude);
  if (is_a_tie || (may_magnify && TRY(is_as_sensitive(inquest, complaint)))) {
    return Rounding::is_the_cause;
  }
  // Rounding adds at most about an epsilon for each term of a sum. A larger error is not tried with wider
  // floats, which would also hide a bug that affects only the narrow type.
  if (complaint.error() > std::min(k_most_rounding, k_beyond_rounding * count * epsilon)) {
    return Rounding::is_ruled_out;
  }
  const bool is_plain = has_other_source || is_far_beyond_rounding(complaint.error(), epsilon);
  return judge_widened(inquest, piece, complaint)
    .value_or(is_plain ? Rounding::is_ruled_out : Rounding::may_be_the_cause);
}

} // namespace paceline
