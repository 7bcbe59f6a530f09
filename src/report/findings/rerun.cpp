#include "report/findings/rerun.hpp"

#include "stages/frontends/frontend.hpp"

namespace paceline {
namespace {

std::string_view option_name(std::string_view word) {
  return word.substr(0, word.find('='));
}

// The two sides of a comparison may have different targets or devices, and the filter must pass both.
std::string filter_for(const CaseResult& result) {
  const auto own = split(result.id, '/');
  const auto other = split(result.base() != nullptr ? result.base()->id : result.id, '/');
  Strings parts;
  for (std::size_t i = 0; i < own.size(); ++i) {
    parts.emplace_back(i < other.size() && own[i] == other[i] ? own[i] : "*");
  }
  return join(parts, "/");
}

} // namespace

std::string rerun_command(const Record& record, const CaseResult& result, const Strings& options) {
  Strings words{"paceline", std::string(name_of(record.command))};
  std::ranges::copy_if(record.arguments, std::back_inserter(words), [&](const std::string& word) {
    return word != "--explain" && std::ranges::find(options, option_name(word), option_name) == options.end();
  });
  const bool is_only_case = (record.cases.size() == 1 || record.bisect) && !record.shard &&
                            !record.arguments.empty() && is_model(record.arguments.front());
  if (!is_only_case) {
    words.push_back("--filter=" + filter_for(result));
  }
  append(words, options);
  return shell_line(words);
}

std::optional<std::string> given_value(const Record& record, std::string_view option) {
  const auto word = std::ranges::find(record.arguments, option, option_name);
  if (word == record.arguments.end()) {
    return std::nullopt;
  }
  return word->substr(std::min(option.size() + 1, word->size()));
}

} // namespace paceline
