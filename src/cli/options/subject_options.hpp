#pragma once

#include "app/subject.hpp"
#include "cli/parser/command.hpp"
#include "trace/kernel_name.hpp"

namespace paceline {

// Flag files are read in, and paths made absolute.
Setter add_flag(FlagList& flags);

OptionGroup subject_argument(std::string& subject);
OptionGroup model_options(SubjectOptions& options);
OptionGroup flag_options(Flags& flags);
OptionGroup selection_options(SubjectOptions& options);
Option trace_option(SubjectOptions& options);

Option tag_option(std::vector<Tag>& tags);

} // namespace paceline
