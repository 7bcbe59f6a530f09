#pragma once

#include "base/files.hpp"
#include "base/text.hpp"

namespace paceline {

struct Flags {
  Strings compile;
  Strings run;       // for both runtime tools
  Strings benchmark; // for the benchmark tool alone
  Strings import;

  bool operator==(const Flags&) const = default;
};

// "name" for "--name=value".
std::string_view flag_name(std::string_view flag);
// The value of the last flag of that name: empty for a bare switch, and nothing if there is none.
std::optional<std::string> flag_value(const Strings& flags, std::string_view name);

// The same, and removes all flags of that name.
std::optional<std::string> take_flag(Strings& flags, std::string_view name);

// A later flag replaces an earlier one of the same name, unless the tool collects that flag into a list.
Strings merge_flags(Strings earlier, const Strings& later);
Flags merge_flags(const Flags& earlier, const Flags& later);

// Splits as a shell would, and joins "--name value" into one flag.
Strings split_flags(std::string_view line);

// Makes flags independent of where a tool runs: flag files are read in, and paths become absolute.
Result<Strings> resolve_flags(const Strings& flags, const fs::path& base);

// Whether a compiler flag asks for output besides the module, which a cached result would not give.
bool is_dump_flag(std::string_view flag);

// Whether these compiler flags can only be served by compiling: they dump, or run a program of the user's.
bool bypasses_cache(const Strings& flags);

// The files that resolved flags read, including those in folders that they name.
std::vector<fs::path> files_named_by(const Strings& flags);

} // namespace paceline
