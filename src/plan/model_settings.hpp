#pragma once

// A model's settings as text, whether from a suite, an option or a flag file.

#include "plan/case.hpp"

namespace paceline {

// Relative paths start from `base`.
Result<Value> parse_input(std::string_view text, const fs::path& base);
Result<Value> parse_expected(std::string_view text, const fs::path& base);
Parameters parse_parameters(std::string_view text, const fs::path& base);
Result<Items> parse_items(std::string_view text);
// An interpreter, the folder of a venv, or a name to look for on PATH.
std::string resolve_python(std::string_view text, const fs::path& base);

// IREE's flag files hold --function, --input and the like. Those are taken out of `run_flags` and become
// settings of the model, in place of the ones it had.
Result<> adopt_run_flags(Model& model, FlagList& run_flags, const fs::path& base);

// Names are parts of a case's id.
Result<> check_name(std::string_view name);

Result<> check_tolerance(const Tolerance& tolerance);

} // namespace paceline
