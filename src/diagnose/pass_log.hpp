#pragma once

// What a compiler prints under --mlir-print-ir-before-all and its like.

#include "base/text.hpp"

namespace paceline {

struct PassDump {
  std::string pass; // as a pipeline names it, such as "canonicalize"
  std::string_view text;
};

std::vector<PassDump> pass_dumps_in(std::string_view log);

// The pass that was running at the first error, or else the last pass in the log.
std::optional<std::string> last_pass_in(std::string_view log);

} // namespace paceline
