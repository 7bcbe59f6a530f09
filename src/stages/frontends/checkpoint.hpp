#pragma once

// A checkpoint is a file of weights beside a config.json, as transformers and timm save them.

#include "base/files.hpp"
#include "base/json/json.hpp"
#include "base/text.hpp"
#include "tensor/value.hpp"

namespace paceline {

inline constexpr const char* k_checkpoint_config = "config.json";

// The files among `neighbours` that belong with the file `weights`. The config and every shard are listed
// even if they are missing.
Strings checkpoint_companions_among(std::string_view weights, const Strings& neighbours);
Result<Strings> checkpoint_companions(const fs::path& weights);

// Example inputs, with a batch of one, in the size that the model was made for. `preprocessor` may be null.
Result<std::vector<Value>> checkpoint_inputs(const Json& config, const Json& preprocessor);
// The same, reading the configs through `local_file`, which returns an empty path for a missing file.
Result<std::vector<Value>>
read_checkpoint_inputs(const std::function<Result<fs::path>(const std::string& name)>& local_file);
Result<std::vector<Value>> read_checkpoint_inputs(const fs::path& folder);

} // namespace paceline
