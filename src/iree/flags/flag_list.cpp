#include "iree/flags/flag_list.hpp"

#include "base/bytes.hpp"
#include "iree/flags/known_flags.hpp"

namespace paceline {

Flag::Flag(std::string text)
  : m_text(std::move(text)),
    m_name_start(static_cast<std::uint32_t>(std::min(m_text.find_first_not_of('-'), m_text.size()))),
    m_name_size(static_cast<std::uint32_t>(std::min(m_text.find('='), m_text.size()) - m_name_start)) {}

std::string_view Flag::value() const {
  return slice(m_text, std::size_t{m_name_start} + m_name_size + 1);
}

Flag Flag::with_value(std::string_view value) const {
  return Flag(m_text.substr(0, std::size_t{m_name_start} + m_name_size).append("=").append(value));
}

FlagList::FlagList(const Strings& words) : m_flags(words.begin(), words.end()) {}

Strings FlagList::words() const {
  Strings words;
  words.reserve(m_flags.size());
  for (const Flag& flag : m_flags) {
    words.push_back(flag.text());
  }
  return words;
}

std::optional<std::string> FlagList::value(std::string_view name) const {
  std::optional<std::string> value;
  for (const Flag& flag : m_flags) {
    if (flag.name() == name) {
      value = flag.value();
    }
  }
  return value;
}

FlagList FlagList::named(std::string_view name) const {
  return only([&](const Flag& flag) { return flag.name() == name; });
}

FlagList FlagList::only(const std::function<bool(const Flag&)>& is_wanted) const {
  FlagList wanted;
  for (const Flag& flag : m_flags) {
    if (is_wanted(flag)) {
      wanted.append(flag);
    }
  }
  return wanted;
}

std::optional<std::string> FlagList::take(std::string_view name) {
  const Strings values = take_all(name);
  return values.empty() ? std::nullopt : std::optional(values.back());
}

Strings FlagList::take_all(std::string_view name) {
  Strings values;
  for (const Flag& flag : named(name)) {
    values.emplace_back(flag.value());
  }
  std::erase_if(m_flags, [&](const Flag& flag) { return flag.name() == name; });
  return values;
}

FlagList merge_flags(FlagList earlier, const FlagList& later) {
  for (const Flag& flag : later) {
    if (!has_trait(flag, FlagTrait::repeats)) {
      earlier.take_all(flag.name());
    }
    earlier.append(flag);
  }
  return earlier;
}

Flags merge_flags(const Flags& earlier, const Flags& later) {
  Flags merged{merge_flags(earlier.compile, later.compile), merge_flags(earlier.run, later.run),
               merge_flags(earlier.benchmark, later.benchmark), earlier.import};
  append(merged.import, later.import); // Python's parser already lets the last one win
  return merged;
}

} // namespace paceline
