#pragma once

// A frontend's own runtime as the reference. It always runs on this host.

#include "stages/frontends/frontend.hpp"
#include "stages/shared/products.hpp"

namespace paceline {

// Its outputs for the call's inputs.
Result<Expectation> reference_outputs(const Frontend& frontend, const fs::path& source, const Call& call,
                                      Env& env);

// One step of a model that is not a constant.
struct Layer {
  std::string kind; // as its operation is called after the import, such as "onnx.Conv"
  std::string name;
};

// In their order. This works even after an interrupt.
Result<std::vector<Layer>> layers_of(const Frontend& frontend, const fs::path& source, Env& env);
// The same, and each output of each layer for the call's inputs, as a .npy file in `folder`.
Result<std::vector<Layer>> compute_layers(const Frontend& frontend, const fs::path& source, const Call& call,
                                          const fs::path& folder, const Deadline& deadline, Env& env);
std::string layer_output_name(std::size_t layer, std::size_t output);

// Its time for the same call, with as many threads as IREE has in `spec`.
Result<Yardstick> time_reference(const Frontend& frontend, const fs::path& source, const Call& call,
                                 const Case& spec, const ExclusiveLease& host, Env& env);

} // namespace paceline
