#pragma once

#include "experiments/flag_search.hpp"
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

// The two sides, and how long there is to find what lies between them.
struct Inquiry {
  Contender* base = nullptr;
  Contender* head = nullptr;
  Loss loss;
  Clock::time_point deadline;

  // So it is too after an interrupt, and once head can no longer be measured.
  bool is_out_of_time() const;
  // Of head, or of a variant.
  Built built(const CaseRun& run) const;
};

// What a variant has in place of head's own.
struct Change {
  std::string description;
  Flags flags;
  Toolchain toolchain;
};

class Variant {
public:
  Variant(Inquiry& inquiry, const Change& change);

  // It is safe to build several variants at once.
  Built build();

  // Verifies it, and takes as few pairs as tell whether it restores half of the loss.
  Screening screen();
  // With fresh pairs, once it has been screened.
  std::optional<Share> confirm();

  const CaseRun& run() const { return m_run; }

private:
  bool gives_bases_outputs();
  // Until `is_settled`, or until time runs out. Nothing if a side fails.
  std::optional<PairedTest> pairs_with_head(Metric metric,
                                            const std::function<bool(const PairedTest&)>& is_settled);

  Inquiry& m_inquiry;
  CaseRun m_run;
  Contender m_contender{m_run};
  std::uint64_t m_samplings = 0;
};

} // namespace paceline
