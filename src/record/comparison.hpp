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

// Stores `base` and the `measured` verdicts in `head`, and adds the setup differences and the exact metrics.
// Only the metrics in `gated` can be findings.
void attach_base(CaseResult& head, CaseResult base, std::vector<Comparison> measured,
                 const Toolchains& toolchains, const std::vector<Metric>& gated);

// For the cases that only one side has.
void mark_added(CaseResult& head);
CaseResult removed_case(const std::string& id);

// Records which parts of a call changed, if both sides have comparable profiles. Without `measured`, the
// changes are computed from the two stored profiles.
void attach_call_changes(CaseResult& head, std::optional<CallChanges> measured = {});

// Whether latency or kernel time has the verdict `slower` or `faster`.
bool has_changed(const std::vector<Comparison>& comparisons);

// An explanation if the two sides are different shards, or else nothing.
std::optional<std::string> unlike_parts(const std::optional<ShardRecord>& base,
                                        const std::optional<ShardRecord>& head);

// Nothing unless one side ran on a fallback, and the other did not.
std::optional<Error> unlike_devices(bool base_is_on_fallback, bool head_is_on_fallback);

// Compares the stored samples of two records. The verdicts carry no guarantee.
Result<Record> compare_records(const Record& base, const Record& head, const std::vector<Metric>& metrics,
                               const VerdictRule& rule);

} // namespace paceline
