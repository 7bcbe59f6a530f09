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

// What a variant has in place of head's own.
struct Change {
  std::string description;
  Flags flags;
  Toolchain toolchain;
};

class Variant {
public:
  Variant(Contender& base, Contender& head, const Loss& loss, const Change& change);

  // It is safe to build several variants at once.
  void build();

  // Verifies it, and takes as few pairs as tell whether it restores half of the loss.
  const Experiment& screen();
  // With fresh pairs. Nothing unless it is shown to be better than head.
  std::optional<double> confirm();

  const CaseRun& run() const { return m_run; }

private:
  PairedSampler pairs_with_head();

  Contender& m_base;
  Contender& m_head;
  Loss m_loss;
  CaseRun m_run;
  Contender m_contender{m_run};
  Experiment m_experiment;
  std::uint64_t m_samplings = 0;
};

} // namespace paceline
