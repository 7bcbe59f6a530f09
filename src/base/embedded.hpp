#pragma once

#include <span>
#include <string_view>

namespace paceline {

// A file that cmake/Embed.cmake compiled into the program.
struct EmbeddedFile {
  std::string_view name;
  std::string_view content;
};

} // namespace paceline
