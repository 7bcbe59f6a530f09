#pragma once

#include "experiments/flag_search.hpp"
#include "stages/measure/contender.hpp"

namespace paceline {

// Head with something changed, tried against head itself. For `tune`, the case as given is both head and
// base.

// What there is to explain: a ratio of head to base in some metric, or else a failure of head.
struct Loss {
  std::optional<Metric> metric;
  double ratio = 1;

  // The share of the loss that a variant restores if it takes `variant_ratio` times what head takes.
  double restored_by(double variant_ratio) const { return (1 - variant_ratio) / (1 - (1 / ratio)); }
};

// The two sides, and the deadline for explaining their difference.
struct Inquiry {
  Contender* base = nullptr;
  Contender* head = nullptr;
  Loss loss;
  Clock::time_point deadline;

  // Also true after an interrupt, and once head can no longer be measured.
  bool is_out_of_time() const;
  // `run` is head or a variant.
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

  // It is safe to build several variants at once. `deadline` can end the compile before the inquiry's
  // deadline.
  Built build(const Deadline& deadline = {});

  // Whether the variant's outputs match both the expected ones and base's. Messages refer to base as
  // `base_name`.
  bool gives_bases_outputs(const std::string& base_name = "base");
  // Samples until `is_settled`, or until time runs out. Both sides must have been verified. Nothing if one
  // fails.
  std::optional<PairedSampler> pairs_with(Contender& rival, Metric metric, const IsSettled& is_settled);

  // Verifies the variant, and takes just enough pairs to tell whether it restores half of the loss.
  Screening screen();
  // Measures a screened variant again with fresh pairs.
  std::optional<Share> confirm();

  const CaseRun& run() const { return m_run; }
  Contender& contender() { return m_contender; }

private:
  Inquiry& m_inquiry;
  CaseRun m_run;
  Contender m_contender{m_run};
  std::uint64_t m_samplings = 0;
};

// The candidates of a search for flags, each as a variant of head.
class Variants {
public:
  explicit Variants(Inquiry& inquiry) : m_inquiry(inquiry) {}

  // Builds the batch in parallel.
  std::vector<Built> build(const std::vector<Candidate>& batch, const Deadline& deadline = {});
  // The candidate must have been built.
  Variant& of(const Candidate& candidate) { return m_variants.at(candidate.description()); }
  void clear() { m_variants.clear(); }

private:
  Inquiry& m_inquiry;
  std::map<std::string, Variant> m_variants;
};

} // namespace paceline
