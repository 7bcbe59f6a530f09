#pragma once

// A checkpoint is a file of weights beside a config.json, as transformers and timm save them.

#include "base/files.hpp"
#include "base/json/json.hpp"
#include "base/text.hpp"
#include "tensor/value.hpp"

namespace paceline {

inline constexpr const char* k_checkpoint_config = "config.json";

// The files that belong to the one called `weights`, given those beside it. The config is named even if it is
// missing, and so is every shard.
Strings checkpoint_companions_among(std::string_view weights, const Strings& neighbours);
Result<Strings> checkpoint_companions(const fs::path& weights);

// One example of the size that the model was made for. `preprocessor` may be null.
Result<std::vector<Value>> checkpoint_inputs(const Json& config, const Json& preprocessor);
// The same, from those of a checkpoint's files that `local_file` is asked for by name. It gives an empty path
// for one that is not there.
Result<std::vector<Value>>
read_checkpoint_inputs(const std::function<Result<fs::path>(const std::string& name)>& local_file);
Result<std::vector<Value>> read_checkpoint_inputs(const fs::path& folder);

} // namespace paceline
