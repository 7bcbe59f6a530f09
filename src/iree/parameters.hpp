#pragma once

#include <string>

namespace paceline {

// A file of weights that a module loads when it starts.
struct Parameters {
  std::string scope; // may be empty
  std::string location;

  bool operator==(const Parameters&) const = default;
};

} // namespace paceline
