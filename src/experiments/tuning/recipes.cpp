#include "experiments/tuning/recipes.hpp"

#include "base/embedded.hpp"
#include "plan/suite.hpp"

namespace paceline {

std::span<const EmbeddedFile> known_recipes();

namespace {

using Words = std::vector<std::string_view>;

class RecipeReader {
public:
  explicit RecipeReader(const RecipeSubject& subject) : m_subject(subject) {}

  Cookbook read() {
    const Words lines = split_lines(known_recipes().front().content);
    for (const std::string_view line : lines) {
      if (const auto parts = line.starts_with('#') ? std::nullopt : split_once(line, " = ")) {
        define(split_words(parts->first), split(parts->second, '|'));
      }
    }
    override_own_tiling();
    for (const std::string_view line : lines) {
      if (const auto parts = line.starts_with('#') ? std::nullopt : split_once(line, ": ")) {
        add(split_words(parts->first), split_words(parts->second));
      }
    }
    return std::move(m_cookbook);
  }

private:
  // The name comes first in `head`, and then its traits.
  void define(const Words& head, const Words& spellings) {
    Switch one{.is_for_runtime = has(head, "run"),
               .chooses_tiling = has(head, "tiling"),
               .name = std::string(head.front())};
    for (const std::string_view spelling : spellings) {
      const Words words = split_words(spelling);
      one.flags.assign(words.begin(), words.end());
      if (one.is_for_runtime ||
          (!m_subject.model.is_compiled && std::ranges::all_of(FlagList(one.flags), [&](const Flag& flag) {
            return is_offered(flag, m_subject);
          }))) {
        m_switches.push_back(std::move(one));
        return;
      }
    }
  }

  // One kind of tiling overrides another, so the one that the case has must be turned off.
  void override_own_tiling() {
    FlagList own;
    for (const Switch& one : m_switches) {
      if (const Flag flag(one.flags.front());
          one.chooses_tiling && flag.value().empty() &&
          m_subject.flags.compile.value(flag.name()).value_or("false") != "false") {
        own.append(flag);
      }
    }
    for (Switch& one : m_switches) {
      for (const Flag& flag : one.chooses_tiling ? own : FlagList()) {
        if (flag.name() != Flag(one.flags.front()).name()) {
          one.flags.push_back(flag.with_value("false").text());
        }
      }
    }
  }

  bool applies(std::string_view condition) const {
    if (condition.starts_with('!')) {
      // Without a list of kernels, the recipes for either kind of model are tried.
      return (condition == "!conv" && m_subject.model.kernels.empty()) || !applies(condition.substr(1));
    }
    if (condition.starts_with("has-")) {
      return find_named(m_switches, condition.substr(condition.find('-') + 1)) != nullptr;
    }
    if (condition == "lossy") {
      return m_subject.trades_accuracy;
    }
    if (condition == "any-cpu") {
      return m_subject.may_use_host_cpu;
    }
    return holds(condition, m_subject.model);
  }

  // A runtime flag that the user has set is left alone, whatever its value. Some of them accumulate when
  // repeated.
  bool is_new(const Switch& one) const {
    const FlagList run = merge_flags(m_subject.flags.run, m_subject.flags.benchmark);
    return one.is_for_runtime ? !run.value(Flag(one.flags.front()).name())
                              : !m_subject.flags.compile.contains(Flag(one.flags.front()));
  }

  // The kind of the line comes first in `head`, and then its conditions.
  void add(const Words& head, const Words& names) {
    const std::string_view kind = head.front();
    if (kind != "cure" &&
        !std::ranges::all_of(std::span(head).subspan(1), std::bind_front(&RecipeReader::applies, this))) {
      return;
    }
    Candidate candidate;
    for (const std::string_view name : names) {
      const Switch* const one = find_named(m_switches, name);
      if (one == nullptr && kind == "start") {
        return;
      }
      if (one != nullptr && is_new(*one)) {
        if (kind == "start" && !candidate.added.empty() &&
            with_switch(candidate, *one).added.size() == candidate.added.size()) {
          return; // this release spells two of them as one flag
        }
        candidate.added.push_back(*one);
      }
    }
    if (kind == "start") {
      m_cookbook.starts.push_back(std::move(candidate));
    } else if (kind == "cure") {
      for (const Switch& cure : candidate.added) {
        m_cookbook.remedies.push_back({cure, std::string(head.size() > 1 ? head[1] : "")});
      }
    } else {
      append(kind == "vary" ? m_cookbook.variations : m_cookbook.tilings, candidate.added);
    }
  }

  const RecipeSubject& m_subject;
  std::vector<Switch> m_switches; // those that this release has
  Cookbook m_cookbook;
};

} // namespace

bool is_offered(const Flag& flag, const RecipeSubject& subject) {
  return subject.compiler_help.empty() || std::ranges::any_of(std::array{' ', '='}, [&](char end) {
           return contains(subject.compiler_help, fmt::format(" --{}{}", flag.name(), end));
         });
}

Cookbook cookbook_for(const RecipeSubject& subject, const FlagList& own) {
  Cookbook cookbook = RecipeReader(subject).read();
  std::vector<Switch> switches;
  std::vector<Candidate> starts;
  for (const Flag& flag : subject.model.is_compiled ? FlagList() : own) {
    const Switch one{.flags = {flag.text()}, .name = flag.text()};
    starts.push_back({.added = {one}});
    if (is_offered(flag, subject)) { // an unknown flag is tried only once, as a start
      switches.push_back(one);
    }
  }
  cookbook.starts.insert(cookbook.starts.begin(), starts.begin(), starts.end());
  cookbook.variations.insert(cookbook.variations.begin(), switches.begin(), switches.end());
  return cookbook;
}

Candidate with_switch(Candidate candidate, const Switch& added) {
  std::erase_if(candidate.added, [&](const Switch& one) {
    return (one.chooses_tiling && added.chooses_tiling) ||
           Flag(one.flags.front()).name() == Flag(added.flags.front()).name();
  });
  candidate.added.push_back(added);
  return candidate;
}

} // namespace paceline
