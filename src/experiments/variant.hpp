#pragma once

#include "stages/measure/contender.hpp"

namespace paceline {

// Head with something changed, tried against head itself.

// What there is to explain: a ratio of head to base in some metric, or else a failure of head.
struct Loss {
  std::optional<Metric> metric;
  double ratio = 1;

  // Of the loss, if a variant takes `variant_ratio` times what head takes.
  double restored_by(double variant_ratio) const { return (1 - variant_ratio) / (1 - (1 / ratio)); }
};

class Variant {
public:
  Variant(Env& env, Contender& base, Contender& head, const Loss& loss, std::string change);

  // Change these, and then call build(), which is safe to do for several variants at once.
  Flags& flags() { return m_trial.spec.flags; }
  Toolchain& toolchain() { return m_trial.toolchain; }
  bool build();

  // Verifies it, and takes as few pairs as tell whether it restores half of the loss.
  const Experiment& screen();
  // With fresh pairs. Nothing unless it is shown to be better than head.
  std::optional<double> confirm();

  const CaseRun& trial() const { return m_trial; }

private:
  PairedSampler duel_with_head();

  Env& m_env;
  Contender& m_base;
  Contender& m_head;
  Loss m_loss;
  CaseRun m_trial;
  Contender m_side;
  Experiment m_experiment;
  std::uint64_t m_duels = 0;
};

} // namespace paceline
