#pragma once

#include "base/text.hpp"

#include <cstdint>
#include <functional>

namespace paceline {

// "--name=value" or "--name". IREE has thousands and gains more with each release, so any name will do.
class Flag {
public:
  explicit Flag(std::string text);

  const std::string& text() const { return m_text; }
  std::string_view name() const { return std::string_view(m_text).substr(m_name_start, m_name_size); }
  std::string_view value() const; // empty for a bare switch

  Flag with_value(std::string_view value) const;

  bool operator==(const Flag&) const = default;

private:
  std::string m_text;
  std::uint32_t m_name_start = 0;
  std::uint32_t m_name_size = 0;
};

class FlagList {
public:
  FlagList() = default;
  FlagList(std::initializer_list<std::string> words) : FlagList(Strings(words)) {}
  explicit FlagList(const Strings& words);

  auto begin() const { return m_flags.begin(); }
  auto end() const { return m_flags.end(); }
  bool empty() const { return m_flags.empty(); }
  Strings words() const;

  bool contains(const Flag& flag) const { return has(m_flags, flag); }
  // The value of the last flag with this name, if there is one.
  std::optional<std::string> value(std::string_view name) const;
  FlagList named(std::string_view name) const;
  FlagList only(const std::function<bool(const Flag&)>& is_wanted) const;

  // Unlike merging, these replace nothing.
  void append(Flag flag) { m_flags.push_back(std::move(flag)); }
  void append(const FlagList& more) { paceline::append(m_flags, more.m_flags); }

  // Both remove all flags with this name. take() returns the last value, and take_all() every value.
  std::optional<std::string> take(std::string_view name);
  Strings take_all(std::string_view name);

  bool operator==(const FlagList&) const = default;

private:
  std::vector<Flag> m_flags;
};

// The flags of a model, a device or a case, by the tool that they are for.
struct Flags {
  FlagList compile;
  FlagList run;       // for both runtime tools
  FlagList benchmark; // for the benchmark tool alone
  Strings import;     // importers are Python programs, whose values may be words of their own

  bool operator==(const Flags&) const = default;
};

// A later flag replaces an earlier one of the same name, unless the tool collects that flag into a list.
FlagList merge_flags(FlagList earlier, const FlagList& later);
Flags merge_flags(const Flags& earlier, const Flags& later);

} // namespace paceline
