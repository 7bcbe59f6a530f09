#pragma once

#include "record/record.hpp"

namespace paceline {

// The command line that runs one case of the record again, without --explain. Each of `options` replaces any
// of its name.
std::string rerun_command(const Record& record, const CaseResult& result, const Strings& options);

// The value of an option of the record's command, as in given_value(record, "--budget").
std::optional<std::string> given_value(const Record& record, std::string_view option);

} // namespace paceline
