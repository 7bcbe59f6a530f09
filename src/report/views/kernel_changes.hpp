#pragma once

// How kernels changed between two builds, for `trace` and `compare` alike.

#include "report/document/document.hpp"
#include "trace/kernel_match.hpp"
#include "trace/kernel_name.hpp"

namespace paceline {

// "+1.20 ms".
std::string format_delta(Duration delta);

Duration total_delta(const std::vector<KernelChange>& changes);

// A change for each tag, named after it, with most time lost first.
std::vector<KernelChange> changes_by_tag(const std::vector<KernelTime>& base,
                                         const std::vector<KernelTime>& head, const std::vector<Tag>& tags);

// `whole` is the change in one call's time, if that is known. What the kernels leave of it gets a row. At
// most `most_rows` changes are shown, those that moved most.
Table changes_table(std::vector<KernelChange> changes, std::optional<Duration> whole, std::string_view what,
                    std::size_t most_rows = 1000);

} // namespace paceline
