#include "stages/shared/case_log.hpp"

#include "base/hash.hpp"

namespace paceline {

void CaseLog::note_command(std::string command) {
  if (!has(commands, command)) {
    commands.push_back(std::move(command));
  }
}

void CaseLog::warn(std::string warning) {
  if (!has(warnings, warning)) {
    warnings.push_back(std::move(warning));
  }
}

std::string file_stem_of(const std::string& id, const std::string& label) {
  constexpr std::size_t k_longest_stem = 200;
  const std::string stem =
    safe_file_name(label.empty() ? id : fmt::format("{}/{}", id, replace_all(label, ".", "_")));
  return stem.size() > k_longest_stem ? hash_text(stem) : stem;
}

} // namespace paceline
