#pragma once

#include "base/result.hpp"
#include "trace/tracy/stream.hpp"

#include <map>

namespace paceline {

// Major, minor and patch, which compare in that order.
using TracyVersion = std::array<std::uint8_t, 3>;

// All that precedes the zones in a .tracy file, as far as zones need it.
struct TracyTables {
  struct Location {
    std::string_view name; // may be empty
    std::string_view function;
  };

  // Both are 1 + an index into the strings, or 0.
  struct Extra {
    std::uint32_t text = 0;
    std::uint32_t name = 0;
  };

  TracyVersion version{};
  std::vector<char> characters; // all strings; a vector keeps views valid when it is moved
  std::vector<std::uint32_t> string_ends;
  std::map<std::uint64_t, std::string_view> client_strings;
  std::map<std::uint64_t, std::string_view> thread_names;
  std::vector<Location> static_locations;  // for ids from 0 up
  std::vector<Location> dynamic_locations; // for ids from -1 down
  std::vector<Extra> extras;

  // Empty if there is no such string.
  std::string_view string(std::uint64_t index) const;
  Location location(std::int16_t id) const;
};

Result<TracyTables> read_tracy_tables(TracyStream& in);

// Runs `read_item` for each item of a list that starts with its count.
void read_list(TracyStream& in, const auto& read_item) {
  for (auto count = in.read<std::uint64_t>(); count > 0 && in.ok(); --count) {
    read_item();
  }
}

void skip_list(TracyStream& in, std::uint64_t item_size);
std::uint32_t read_24_bits(TracyStream& in);

} // namespace paceline
