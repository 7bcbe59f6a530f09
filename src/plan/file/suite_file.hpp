#pragma once

#include "plan/suite.hpp"

namespace paceline {

inline constexpr std::uint64_t k_suite_format = 1;

// `file` names the suite in messages, and its folder is where relative paths start.
Result<Suite> parse_suite(std::string_view text, const fs::path& file);
Result<Suite> read_suite(const fs::path& file);

} // namespace paceline
