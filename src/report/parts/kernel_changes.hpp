#pragma once

// How the parts of a call changed between two builds, for `trace` and `compare` alike.

#include "report/parts/kernel_labels.hpp"
#include "trace/call_changes.hpp"
#include "trace/kernel_name.hpp"

namespace paceline {

// "+1.20 ms".
std::string format_delta(Duration delta);

Duration total_delta(const std::vector<KernelChange>& changes);

// A change for each tag, named after it, with most time lost first.
std::vector<KernelChange> changes_by_tag(const std::vector<KernelTime>& base,
                                         const std::vector<KernelTime>& head, const std::vector<Tag>& tags);

// Kernels and overhead alike, the latter named as by title_of(). What moved most in the direction of `whole`
// comes first, or what moved most at all if that is 0.
std::vector<KernelChange> ranked_changes(const CallChanges& changes, Duration whole);

// The first kernel, and how many more there are.
Span label_of(const KernelChange& change, const KernelLabels& labels);

// A row for each, with its share of `whole`. `layers` may have a note for each.
Table changes_table(const std::vector<KernelChange>& changes, Duration whole, std::string_view what,
                    const KernelLabels& labels, const Strings& layers = {});
void add_remainder(Table& table, Duration delta, Duration whole, std::string label);

} // namespace paceline
