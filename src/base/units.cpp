#include "base/units.hpp"

#include "base/text.hpp"

#include <cmath>
#include <ctime>
#include <span>

namespace paceline {
namespace {

struct Unit {
  std::string_view name;
  double factor;
};

constexpr double k_largest = 4e18; // fits 63 bits, with room to add a clock reading

std::optional<double> parse_quantity(std::string_view text, std::span<const Unit> units) {
  const std::string lower = to_lower(trim(text));
  for (const Unit& unit : units) {
    if (!lower.ends_with(unit.name)) {
      continue;
    }
    const auto number = parse_number<double>(trim({lower.data(), lower.size() - unit.name.size()}));
    if (number && *number >= 0 && *number * unit.factor <= k_largest) {
      return *number * unit.factor;
    }
  }
  return std::nullopt;
}

// `units` runs from small to large, and a whole number of the first one is shown as such.
std::string format_quantity(double value, std::span<const Unit> units) {
  std::size_t index = 0;
  while (index + 1 < units.size() && std::abs(value) >= units[index + 1].factor * 0.9995) {
    ++index;
  }
  const double scaled = value / units[index].factor;
  const int decimals = (std::abs(scaled) < 99.95 ? 1 : 0) + (std::abs(scaled) < 9.995 ? 1 : 0);
  return fmt::format("{:.{}f} {}", scaled, index == 0 && scaled == std::round(scaled) ? 0 : decimals,
                     units[index].name);
}

} // namespace

Duration from_ns(double nanoseconds) {
  return Duration(std::llround(std::clamp(nanoseconds, -k_largest, k_largest)));
}

Nanoseconds rounded_ns(double nanoseconds) {
  if (nanoseconds >= k_smallest_whole_ns) {
    return from_ns(nanoseconds);
  }
  return Nanoseconds(parse_number<double>(fmt::format("{:.6g}", nanoseconds)).value_or(0));
}

Result<Duration> parse_duration(std::string_view text) {
  static constexpr std::array<Unit, 11> k_units{{{"ns", 1},
                                                 {"us", 1e3},
                                                 {"µs", 1e3},
                                                 {"μs", 1e3},
                                                 {"ms", 1e6},
                                                 {"s", 1e9},
                                                 {"sec", 1e9},
                                                 {"m", 6e10},
                                                 {"min", 6e10},
                                                 {"h", 3.6e12},
                                                 {"d", 8.64e13}}};
  if (const auto value = parse_quantity(text, k_units)) {
    return from_ns(*value);
  }
  return bad_input("'{}' is not a duration; write a number and a unit, such as 250us, 1.5ms, 30s or 2min",
                   text);
}

Result<std::uint64_t> parse_size(std::string_view text) {
  static constexpr std::array<Unit, 13> k_units{{{"", 1},
                                                 {"b", 1},
                                                 {"k", 1e3},
                                                 {"kb", 1e3},
                                                 {"m", 1e6},
                                                 {"mb", 1e6},
                                                 {"g", 1e9},
                                                 {"gb", 1e9},
                                                 {"tb", 1e12},
                                                 {"kib", 0x1p10},
                                                 {"mib", 0x1p20},
                                                 {"gib", 0x1p30},
                                                 {"tib", 0x1p40}}};
  if (const auto value = parse_quantity(text, k_units)) {
    return static_cast<std::uint64_t>(std::llround(*value));
  }
  return bad_input("'{}' is not a size; write a number and a unit, such as 500kB, 2MB or 4GiB", text);
}

Result<double> parse_fraction(std::string_view text) {
  static constexpr std::array<Unit, 1> k_percent{{{"%", 0.01}}};
  if (const auto value = parse_quantity(text, k_percent)) {
    return *value;
  }
  // A bare 3 more likely means 3% than 300%, so it is refused rather than guessed at.
  if (const auto value = parse_number<double>(trim(text)); value && *value >= 0 && *value < 1) {
    return *value;
  }
  return bad_input("'{}' is not a percentage; write it as 3% or 0.03", text);
}

std::string format_duration(Nanoseconds duration) {
  static constexpr std::array<Unit, 4> k_units{{{"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}}};
  return format_quantity(to_ns(duration), k_units);
}

std::string format_size(std::uint64_t bytes) {
  static constexpr std::array<Unit, 5> k_units{
    {{"B", 1}, {"kB", 1e3}, {"MB", 1e6}, {"GB", 1e9}, {"TB", 1e12}}};
  return format_quantity(static_cast<double>(bytes), k_units);
}

std::string format_count(double count) {
  static constexpr std::array<Unit, 5> k_units{{{"", 1}, {"k", 1e3}, {"M", 1e6}, {"G", 1e9}, {"T", 1e12}}};
  return count < 1 ? fmt::format("{:.3g}", count) : replace_all(format_quantity(count, k_units), " ", "");
}

std::string format_rate(double per_second, std::string_view unit) {
  return fmt::format("{} {}/s", format_count(per_second), unit);
}

std::string format_percent(double fraction) {
  return fmt::format("{:.1f}%", 100 * fraction);
}

std::string utc_now(const char* pattern) {
  const std::time_t now = std::time(nullptr);
  std::tm utc{};
  gmtime_r(&now, &utc);
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), pattern, &utc)};
}

} // namespace paceline
