#pragma once

// The runtime of a model's frontend as its reference. It always runs on this host.

#include "stages/frontends/frontend.hpp"

namespace paceline {

// Null unless the model's source has a frontend whose runtime can give the value of each layer.
const ReferenceRuntime* runtime_with_layers(const LocalModel& model);

// The reference runtime's outputs for the call's inputs.
Result<Expectation> reference_outputs(const LocalModel& model, const Call& call, Env& env);

// Each output of each layer for the call's inputs, as a .npy file in `folder`. Returns what the layers are
// called after the import, such as "onnx.Conv", in their order. Constants are no layers.
Result<Strings> compute_layers(const LocalModel& model, const Call& call, const fs::path& folder,
                               const Deadline& deadline, Env& env);
std::string layer_output_name(std::size_t layer, std::size_t output);

// Times the reference runtime on the same call, with as many threads as IREE has in `spec`.
Result<Yardstick> time_reference(const LocalModel& model, const Call& call, const Case& spec,
                                 const ExclusiveLease& host, Env& env);

} // namespace paceline
