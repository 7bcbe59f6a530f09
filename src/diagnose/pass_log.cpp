#include "diagnose/pass_log.hpp"

#include "diagnose/signature.hpp"

namespace paceline {

std::vector<PassDump> pass_dumps_in(std::string_view log) {
  constexpr std::string_view k_heading = "// -----// IR Dump ";
  std::vector<PassDump> dumps;
  for (auto found = split_once(log, k_heading); found; found = split_once(found->second, k_heading)) {
    // "After CSEPass (cse) ...", or in later releases "After CSEPass: cse{options} ...".
    const std::string_view heading = first_line(found->second);
    const std::vector<std::string_view> words = split_words(heading, " (){");
    const std::string_view rest = found->second.substr(std::min(heading.size() + 1, found->second.size()));
    if (words.size() > 2) {
      dumps.push_back({std::string(words[2]), rest.substr(0, rest.find(k_heading))});
    }
  }
  return dumps;
}

std::optional<std::string> last_pass_in(std::string_view log) {
  log.remove_suffix(from_first_error(log).size());
  const std::vector<PassDump> dumps = pass_dumps_in(log);
  return dumps.empty() ? std::nullopt : std::optional(dumps.back().pass);
}

} // namespace paceline
