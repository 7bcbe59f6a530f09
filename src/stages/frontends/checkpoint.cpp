#include "stages/frontends/checkpoint.hpp"

#include "base/json/json5.hpp"

namespace paceline {
namespace {

constexpr const char* k_preprocessor_config = "preprocessor_config.json";
constexpr std::int64_t k_usual_tokens = 32;

std::optional<std::int64_t> size_in(const Json& json) {
  const auto* const number = json.get_if<std::int64_t>();
  return number != nullptr && *number > 0 && *number <= INT32_MAX ? std::optional(*number) : std::nullopt;
}

// "224x224", from any of the ways in which configs write the size of an image.
std::optional<std::string> image_size_in(const Json& size) {
  const Json::Array& sides = size.items();
  const auto square = size_in(size) ? size_in(size) : size_in(size["shortest_edge"]);
  const auto height = sides.size() == 2 ? size_in(sides[0]) : size_in(size["height"]);
  const auto width = sides.size() == 2 ? size_in(sides[1]) : size_in(size["width"]);
  if (height && width) {
    return fmt::format("{}x{}", *height, *width);
  }
  return square ? std::optional(fmt::format("{0}x{0}", *square)) : std::nullopt;
}

// The preprocessor's size takes precedence, since a model may take other sizes than the one in its config.
std::optional<std::string> image_for(const Json& config, const Json& preprocessor) {
  for (const Json* size : {&preprocessor["crop_size"], &preprocessor["size"], &config["image_size"]}) {
    const bool is_unused = size == &preprocessor["crop_size"] && !preprocessor["do_center_crop"].is_true();
    if (const auto sides = is_unused ? std::nullopt : image_size_in(*size)) {
      return fmt::format("1x{}x{}xf32=random", size_in(config["num_channels"]).value_or(3), *sides);
    }
  }
  return std::nullopt;
}

std::optional<std::string> sound_for(const Json& config, const Json& preprocessor) {
  const auto bins = size_in(config["num_mel_bins"]);
  if (const auto frames = size_in(preprocessor["nb_max_frames"]); bins && frames) {
    return fmt::format("1x{}x{}xf32=random", *bins, *frames);
  }
  if (config["conv_stride"].is_null()) {
    return std::nullopt;
  }
  return fmt::format("1x{}xf32=random", size_in(preprocessor["sampling_rate"]).value_or(16000)); // a second
}

std::optional<std::string> tokens_for(const Json& config) {
  const auto vocabulary = size_in(config["vocab_size"]);
  std::int64_t count = k_usual_tokens;
  for (const char* key : {"max_position_embeddings", "n_positions", "max_target_positions"}) {
    count = std::min(count, size_in(config[key]).value_or(count));
  }
  return vocabulary ? std::optional(fmt::format("1x{}xi64=random:0..{}", count, *vocabulary - 1))
                    : std::nullopt;
}

// The inputs are in the order that scripts/pytorch_checkpoint.py expects.
std::vector<std::optional<std::string>> inputs_for(const Json& config, const Json& preprocessor) {
  if (const Json::Array& size = config["pretrained_cfg"]["input_size"].items(); size.size() == 3) { // timm
    return {
      image_for(Json::Object{{"num_channels", size[0]}, {"image_size", Json::Array{size[1], size[2]}}}, {})};
  }
  if (!config["text_config"].is_null() && !config["vision_config"].is_null()) {
    return {tokens_for(config["text_config"]), image_for(config["vision_config"], preprocessor)};
  }
  const Json& encoder = config["encoder"].is_null() ? config : config["encoder"];
  const Json& decoder = config["decoder"].is_null() ? config : config["decoder"];
  auto first = sound_for(encoder, preprocessor);
  first = first ? first : image_for(encoder, preprocessor);
  first = first ? first : tokens_for(encoder);
  const bool decodes_tokens = config["is_encoder_decoder"].is_true() && tokens_for(decoder);
  // A classifier's decoder is fed by the model itself.
  const Json::Array& kinds = config["architectures"].items();
  const bool is_classifier = !kinds.empty() && kinds.front().text().ends_with("Classification");
  return decodes_tokens && !is_classifier ? std::vector{first, tokens_for(decoder)} : std::vector{first};
}

} // namespace

Strings checkpoint_companions_among(std::string_view weights, const Strings& neighbours) {
  Strings names{k_checkpoint_config};
  if (has(neighbours, k_preprocessor_config)) {
    names.emplace_back(k_preprocessor_config);
  }
  // As in model-00001-of-00003.safetensors.
  constexpr std::string_view k_numbers = R"(-?????-of-?????)";
  const std::string stem = fs::path(weights).stem().string();
  const std::string ending = fs::path(weights).extension().string();
  if (!glob_match(fmt::format("*{}", k_numbers), stem)) {
    return names;
  }
  const std::string family = stem.substr(0, stem.size() - k_numbers.size());
  const unsigned count = parse_number<unsigned>(stem.substr(stem.rfind('-') + 1)).value_or(0);
  names.push_back(fmt::format("{}{}.index.json", family, ending));
  for (unsigned shard = 1; shard <= count; ++shard) {
    if (std::string name = fmt::format("{}-{:05}-of-{:05}{}", family, shard, count, ending);
        name != weights) {
      names.push_back(std::move(name));
    }
  }
  return names;
}

Result<Strings> checkpoint_companions(const fs::path& weights) {
  const bool has_preprocessor = is_file(weights.parent_path() / k_preprocessor_config);
  return checkpoint_companions_among(weights.filename().string(),
                                     has_preprocessor ? Strings{k_preprocessor_config} : Strings());
}

Result<std::vector<Value>> checkpoint_inputs(const Json& config, const Json& preprocessor) {
  std::vector<Value> inputs;
  for (const std::optional<std::string>& input : inputs_for(config, preprocessor)) {
    if (!input) {
      return bad_input("its {} does not tell what the model takes; give that with --input or `inputs`, as in "
                       "1x3x224x224xf32=random",
                       k_checkpoint_config);
    }
    inputs.push_back(TRY(parse_value(*input)));
  }
  return inputs;
}

Result<std::vector<Value>>
read_checkpoint_inputs(const std::function<Result<fs::path>(const std::string& name)>& local_file) {
  const auto read = [&](const char* name) -> Result<Json> {
    const fs::path file = TRY(local_file(name));
    return file.empty() ? Json() : read_json_file(file);
  };
  const Json config = TRY(read(k_checkpoint_config));
  return checkpoint_inputs(config, TRY(read(k_preprocessor_config)));
}

Result<std::vector<Value>> read_checkpoint_inputs(const fs::path& folder) {
  return read_checkpoint_inputs(
    [&](const std::string& name) -> Result<fs::path> { return is_file(folder / name) ? folder / name : ""; });
}

} // namespace paceline
