#include "experiments/fault/inquest.hpp"

#include "base/parallel.hpp"

namespace paceline {

std::size_t Complaint::worst() const {
  return static_cast<std::size_t>(std::ranges::max_element(deviations, {}, &Deviation::relative) -
                                  deviations.begin());
}

Result<Excerpt> Inquest::excerpt_of(const ir::Piece& piece) const {
  const ir::Cut made = bad.cut(piece);
  Excerpt excerpt = TRY(bad.excerpt_of(made, bench));
  for (const ir::Port port : made.results) {
    // The piece is fed the right inputs, so rounding errors accumulate only within it.
    const bool has_noise = piece.operations.size() > 1 && noise.contains(port.node);
    const double epsilon = bad.epsilon_of(port.node) > 0 ? bad.epsilon_of(piece.operations) : 0;
    excerpt.limits.push_back(slack * std::max(epsilon, has_noise ? noise.at(port.node) : 0));
  }
  return excerpt;
}

PieceTester Inquest::tester() const {
  const auto show_fault = [this](const std::vector<ir::Piece>& pieces) {
    std::vector<Sign> signs(pieces.size(), Sign::unknown);
    parallel_for(pieces.size(), pieces.size(), [&](std::size_t index) {
      const Result<Excerpt> excerpt = excerpt_of(pieces[index]);
      signs[index] = excerpt ? bench.look_for(symptom, bad.recipe, *excerpt) : Sign::unknown;
    });
    std::vector<bool> answers;
    for (std::size_t i = 0; i < pieces.size(); ++i) {
      answers.push_back(signs[i] == Sign::shows);
      if (signs[i] != Sign::unknown || !bench.is_out_of_time()) {
        report(fmt::format("a piece of {}: {}", count_of(pieces[i].operations.size(), "operation"),
                           name_of(signs[i])));
      }
    }
    return answers;
  };
  return {show_fault, [this] { return bench.is_out_of_time(); }, bench.env().settings.jobs};
}

void Inquest::report(std::string_view step) const {
  bench.env().progress.working_on(step);
  bench.env().progress.step_done(step);
}

} // namespace paceline
