#pragma once

#include "record/record.hpp"
#include "stats/paired_sampler.hpp"

namespace paceline {

// Where kernel times come from: a kind of capture, and a device's URI.
struct KernelClock {
  std::string_view source;
  std::string_view driver;
};

bool times_kernels_alike(const KernelClock& base, const KernelClock& head);

// All that can be said about two results without measuring.

// What the pairs so far say.
Comparison comparison_of(const PairedSampler& pairs, Metric metric);

// Gives `head` its base and the verdicts of `measured`, and fills in what differs and the exact metrics.
// Those in `gated` can be findings.
void attach_base(CaseResult& head, CaseResult base, std::vector<Comparison> measured,
                 const Toolchains& toolchains, const std::vector<Metric>& gated);

// For the cases that only one side has.
void mark_added(CaseResult& head);
CaseResult removed_case(const std::string& id);

// Says which parts of a call changed, if both sides have a profile from the same kind of capture. Without
// `measured`, the two profiles are all that is known.
void attach_call_changes(CaseResult& head, std::optional<CallChanges> measured = {});

// Whether the time of a call is longer or shorter.
bool has_changed(const std::vector<Comparison>& comparisons);

// Why two sides cannot be compared, if they are not the same part of a run.
std::optional<std::string> unlike_parts(const std::optional<ShardRecord>& base,
                                        const std::optional<ShardRecord>& head);

// Nothing unless one side ran on a fallback, and the other did not.
std::optional<Error> unlike_devices(bool base_is_on_fallback, bool head_is_on_fallback);

// Compares the stored samples of two records. The verdicts carry no guarantee.
Result<Record> compare_records(const Record& base, const Record& head, const std::vector<Metric>& metrics,
                               const VerdictRule& rule);

} // namespace paceline
