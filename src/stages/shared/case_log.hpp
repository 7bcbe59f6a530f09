#pragma once

#include "base/text.hpp"

#include <cstdint>

namespace paceline {

// Where stages note what they did for one case.
struct CaseLog {
  std::string file_stem; // for the case's files in the output folder
  Strings commands;      // stock ones, for a shell
  Strings warnings;
  std::uint64_t retries = 0;

  // Both ignore duplicates.
  void note_command(std::string command);
  void warn(std::string warning);
};

// `label` tells apart several runs of one case, and may be empty.
std::string file_stem_of(const std::string& id, const std::string& label = {});

} // namespace paceline
