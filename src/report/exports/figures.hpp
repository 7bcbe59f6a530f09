#pragma once

#include "record/record.hpp"

namespace paceline {

// A record's figures for other tools. A case that lacks a figure has no entry for it, and never a 0.

std::string render_record_csv(const Record& record);
std::string render_bencher(const Record& record);
std::string render_github_action_benchmark(const Record& record);

} // namespace paceline
