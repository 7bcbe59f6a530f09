#pragma once

// Where in a model, and where in the compiler, something goes wrong.

#include "base/text.hpp"

#include <array>
#include <cstdint>

namespace paceline {

enum class FaultStatus : std::uint8_t { unknown, located, rounding };

constexpr auto enum_names(FaultStatus /*tag*/) {
  return std::array{"unknown", "located", "rounding"};
}

// `unknown` if no build computed the operations correctly, or if rounding may be the cause.
enum class Blame : std::uint8_t { unknown, iree, source };

constexpr auto enum_names(Blame /*tag*/) {
  return std::array{"unknown", "iree", "source"};
}

struct FaultyOperation {
  std::string op;
  std::optional<std::string> name;   // in the user's framework
  std::optional<std::uint64_t> line; // of the MLIR
};

struct Cure {
  Strings flags;
  bool undo = false; // the flags must be removed, not added
};

// Fields that the search did not establish are empty.
struct Fault {
  FaultStatus status = FaultStatus::unknown;
  Blame blame = Blame::unknown;
  std::vector<FaultyOperation> operations; // for rounding, those that are furthest off
  std::uint64_t model_operations = 0;
  std::optional<std::string> good_side;
  Strings kernels;                     // of the whole model
  bool kernels_are_candidates = false; // if so, some of `kernels` may be correct
  std::optional<std::string> phase;
  std::optional<std::string> pass;
  std::optional<std::string> parts_from; // the build compared against to find `phase` and `pass`
  std::optional<Cure> cure;
  std::optional<std::string> reproducer; // a folder below the output folder
  std::optional<double> slowdown;        // of the reproducer of a slow kernel, as head / base
  std::optional<double> atol;            // a tolerance that covers the rounding error
  std::optional<std::uint64_t> int_atol;
  std::uint64_t compiles = 0; // to find and confirm the operations
  Strings notes;              // whole sentences
};

} // namespace paceline
