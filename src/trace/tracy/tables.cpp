#include "trace/tracy/tables.hpp"

#include <algorithm>

namespace paceline {
namespace {

constexpr TracyVersion k_oldest{0, 10, 0};
constexpr TracyVersion k_newest{0, 15, 0};
constexpr TracyVersion k_unreleased{0, 13, 4}; // a development version with a layout of its own

constexpr std::size_t k_longest_string = 1024; // the rest of a longer one is dropped
constexpr std::size_t k_most_characters = std::size_t{1} << 30U;
constexpr std::size_t k_most_locations = 32768; // their ids have 16 bits

void skip_string(TracyStream& in) {
  skip_list(in, 1);
}

// From after the version to the string table.
void skip_preamble(TracyStream& in, TracyVersion version) {
  in.skip(version < TracyVersion{0, 12, 3} ? 8 : 0); // delay
  in.skip((6 * 8) + 1 + 4 + 12 + 1);                 // the timer, the process and the CPU
  skip_string(in);                                   // the capture's name
  skip_string(in);                                   // the program
  in.skip(16);
  skip_string(in); // the host

  const auto skip_cores = [&] {
    read_list(in, [&] {
      in.skip(4);
      skip_list(in, 4);
    });
  };
  read_list(in, [&] { // packages
    in.skip(4);
    if (version < TracyVersion{0, 11, 2}) {
      skip_cores();
    } else {
      read_list(in, [&] { // dies
        in.skip(4);
        skip_cores();
      });
    }
  });
  in.skip(28);        // the crash record
  read_list(in, [&] { // frame sets
    in.skip(8);
    skip_list(in, in.read<std::uint8_t>() != 0 ? 12 : 20);
  });
  if (version >= TracyVersion{0, 13, 5}) { // sections
    read_list(in, [&] {
      in.skip(2);
      skip_list(in, 15);
    });
    skip_list(in, 5);
  }
}

void read_strings(TracyStream& in, TracyTables& tables) {
  std::vector<std::uint64_t> handles;
  std::string text;
  read_list(in, [&] {
    handles.push_back(in.read<std::uint64_t>());
    const auto size = in.read<std::uint64_t>();
    text.clear();
    in.append_to(text, std::min(size, k_longest_string));
    in.skip(size - text.size());
    tables.characters.insert(tables.characters.end(), text.begin(), text.end());
    tables.string_ends.push_back(static_cast<std::uint32_t>(tables.characters.size()));
    if (tables.characters.size() > k_most_characters) {
      in.fail();
    }
  });

  // Few of the strings are ever referred to by handle, so only those are looked up.
  std::multimap<std::uint64_t, std::string_view*> wanted;
  for (auto* map : {&tables.client_strings, &tables.thread_names}) {
    read_list(in, [&] {
      const auto [entry, is_new] = map->try_emplace(in.read<std::uint64_t>());
      if (const auto handle = in.read<std::uint64_t>(); is_new) {
        wanted.emplace(handle, &entry->second);
      }
    });
  }
  for (std::size_t index = 0; index < handles.size(); ++index) {
    while (const auto reference = wanted.extract(handles[index])) {
      *reference.mapped() = tables.string(index);
    }
  }
  skip_list(in, 24); // the names of other programs' threads
}

std::string_view read_reference(TracyStream& in, const TracyTables& tables) {
  constexpr unsigned k_is_index = 1;
  constexpr unsigned k_is_present = 2;
  const auto value = in.read<std::uint64_t>();
  const unsigned flags = in.read<std::uint8_t>();
  if ((flags & k_is_present) == 0) {
    return {};
  }
  if ((flags & k_is_index) != 0) {
    return tables.string(value);
  }
  const auto found = tables.client_strings.find(value);
  return found != tables.client_strings.end() ? found->second : "";
}

void read_locations(TracyStream& in, TracyTables& tables) {
  const auto read_location = [&] {
    const TracyTables::Location location{read_reference(in, tables), read_reference(in, tables)};
    in.skip(9 + 4 + 4); // file, line and colour
    return location;
  };
  const auto add = [&](std::vector<TracyTables::Location>& locations, const TracyTables::Location& location) {
    if (locations.size() < k_most_locations) {
      locations.push_back(location);
    }
  };
  std::map<std::uint64_t, TracyTables::Location> by_key;
  read_list(in, [&] {
    const auto key = in.read<std::uint64_t>();
    by_key[key] = read_location();
  });
  read_list(in, [&] {
    const auto found = by_key.find(in.read<std::uint64_t>());
    add(tables.static_locations, found != by_key.end() ? found->second : TracyTables::Location());
  });
  read_list(in, [&] { add(tables.dynamic_locations, read_location()); });
}

} // namespace

std::string_view TracyTables::string(std::uint64_t index) const {
  if (index >= string_ends.size()) {
    return {};
  }
  const std::size_t start = index == 0 ? 0 : string_ends[index - 1];
  return {characters.data() + start, string_ends[index] - start};
}

TracyTables::Location TracyTables::location(std::int16_t id) const {
  const std::vector<Location>& locations = id >= 0 ? static_locations : dynamic_locations;
  const auto index = static_cast<std::size_t>(id >= 0 ? id : -id - 1);
  return index < locations.size() ? locations[index] : Location();
}

void skip_list(TracyStream& in, std::uint64_t item_size) {
  constexpr std::uint64_t k_beyond_any_file = std::uint64_t{1} << 48U;
  in.skip(std::min(in.read<std::uint64_t>(), k_beyond_any_file) * item_size);
}

std::uint32_t read_24_bits(TracyStream& in) {
  const auto bytes = in.read<std::array<std::uint8_t, 3>>();
  return bytes[0] + (256U * bytes[1]) + (65536U * bytes[2]);
}

Result<TracyTables> read_tracy_tables(TracyStream& in) {
  const auto signature = in.read<std::array<char, 5>>();
  TracyTables tables{.version = in.read<TracyVersion>()};
  const TracyVersion version = tables.version;
  if (std::string_view(signature.data(), signature.size()) != "tracy") {
    return bad_input("this Tracy file is cut short or damaged at its start; capture it again");
  }
  if (version < k_oldest || version > k_newest || version == k_unreleased) {
    return bad_input("this Tracy file has version {}.{}.{}, and paceline reads 0.10 to 0.15; {}", version[0],
                     version[1], version[2],
                     version > k_newest ? "update paceline" : "convert it with tracy-update");
  }
  skip_preamble(in, version);
  read_strings(in, tables);
  skip_list(in, 8); // our threads
  skip_list(in, 8); // other programs' threads
  read_locations(in, tables);
  skip_list(in, 10);  // counts of CPU zones
  skip_list(in, 10);  // and of GPU zones
  read_list(in, [&] { // locks
    in.skip(4 + 3 + 2 + 1 + 1 + 8 + 8);
    skip_list(in, 8);
    skip_list(in, 12);
  });
  skip_list(in, 8 + 8 + 9 + 4 + 3 + (version >= TracyVersion{0, 13, 2} ? 2U : 0U)); // messages
  read_list(in, [&] {
    constexpr std::uint32_t k_24_bits = 0xFFFFFF;
    const auto bytes = in.read<std::array<char, 12>>(); // call stack, text, name and colour
    const std::string_view extra(bytes.data(), bytes.size());
    tables.extras.push_back(
      {load<std::uint32_t>(extra, 3) & k_24_bits, load<std::uint32_t>(extra, 6) & k_24_bits});
  });
  if (!in.ok()) {
    return bad_input("this Tracy file is cut short or damaged before its first zone; capture it again");
  }
  return tables;
}

} // namespace paceline
