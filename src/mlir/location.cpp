#include "mlir/location.hpp"

#include <fmt/core.h>

namespace paceline::ir {
namespace {

constexpr std::string_view k_numbered_file = "operation";

// "file":12:3, or a name, which has no line.
struct Place {
  std::string_view text;
  std::optional<std::uint64_t> line;
};

std::vector<Place> places_in(std::string_view location) {
  std::vector<Place> places;
  const std::vector<std::string_view> parts = split(location, '"');
  for (std::size_t i = 1; i + 1 < parts.size(); i += 2) {
    Place& place = places.emplace_back(Place{parts[i]});
    if (const std::string_view after = parts[i + 1]; after.starts_with(':')) {
      place.line = parse_number<std::uint64_t>(after.substr(1, after.find_first_not_of("0123456789", 1) - 1));
    }
  }
  return places;
}

// The printer writes each byte outside ASCII as \XX.
std::string unescaped(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::string digits(text.substr(i + 1, 2));
    unsigned char byte = 0;
    if (text[i] != '\\') {
      plain += text[i];
    } else if (std::from_chars(digits.data(), digits.data() + digits.size(), byte, 16).ec == std::errc{}) {
      plain += static_cast<char>(byte);
      i += 2;
    } else {
      plain += text[i++];
    }
  }
  return printable(plain);
}

} // namespace

std::optional<std::uint64_t> line_in(std::string_view location, std::string_view file) {
  for (const Place& place : places_in(location)) {
    if (place.line && place.text == file) {
      return place.line;
    }
  }
  return std::nullopt;
}

std::optional<std::string> layer_of(std::string_view location, std::string_view own_file) {
  constexpr std::size_t k_most_lines = 4;
  Strings lines;
  for (const Place& place : places_in(location)) {
    if (!place.line && lines.empty() && !place.text.empty()) {
      return unescaped(place.text);
    }
    if (place.line && place.text != own_file) {
      lines.push_back(
        fmt::format("{}:{}", unescaped(place.text.substr(place.text.rfind('/') + 1)), *place.line));
    }
  }
  if (lines.size() > k_most_lines) { // keeps the outermost line, which is the user's code
    lines.erase(lines.begin() + k_most_lines - 1, lines.end() - 1);
  }
  return lines.empty() ? std::nullopt : std::optional(join(lines, " < "));
}

std::string numbered_location(std::size_t number) {
  return fmt::format(R"("{}":{}:0)", k_numbered_file, number);
}

void add_numbers_in(std::string_view location, std::set<std::size_t>& numbers) {
  for (const Place& place : places_in(location)) {
    if (place.line && place.text == k_numbered_file) {
      numbers.insert(*place.line);
    }
  }
}

} // namespace paceline::ir
