#pragma once

// A model as one side reads it, with the values that are known of it.

#include "experiments/fault/reduce.hpp"
#include "experiments/fault/workbench.hpp"
#include "mlir/program.hpp"

namespace paceline {

// A source in generic form. That differs between releases, so each compiler prints its own.
struct Printed {
  TempFolder folder;
  ir::Program program;
};

Result<std::shared_ptr<const Printed>> print_source(Workbench& bench, const Recipe& recipe,
                                                    const fs::path& file);
// The same, after the compiler has formed the kernels.
Result<std::shared_ptr<const Printed>> print_kernels(Workbench& bench, const Recipe& recipe,
                                                     const fs::path& file, const FlagList& more = {});

struct KnownValues {
  std::map<ir::Port, Value> at;
  std::vector<std::shared_ptr<const TempFolder>> folders;

  void add(const KnownValues& more);
};

struct Specimen {
  Recipe recipe;
  std::shared_ptr<const Printed> source;
  std::string function;
  ir::Graph graph;
  KnownValues values; // the right ones, with which its pieces are fed and judged

  bool knows(ir::NodeId node) const;
  // The epsilon of the least precise float among a node's outputs. It allows for the compiler turning f64
  // into f32.
  double epsilon_of(ir::NodeId node) const;
  double epsilon_of(const ir::Nodes& nodes) const;

  Flow flow_for(Symptom::Kind kind) const;
  // The operations whose values are worth looking at.
  ir::Nodes watched() const;
  // The operations behind all of the function's results and side effects.
  ir::Piece whole(const Flow& flow) const;

  ir::Cut cut(const ir::Piece& piece, const ir::Nodes& fed = {}) const;
  // The excerpt gets those of its inputs and expected values that are known.
  Result<Excerpt> excerpt_of(const ir::Cut& made, Workbench& bench) const;
  // What its own recipe computes for these nodes.
  Result<KnownValues> observe(const ir::Nodes& nodes, Workbench& bench) const;
};

// Without `inputs` its pieces can only be compiled.
Result<Specimen> specimen_of(Recipe recipe, std::shared_ptr<const Printed> source,
                             const std::string& function, const std::optional<std::vector<Value>>& inputs);

} // namespace paceline
