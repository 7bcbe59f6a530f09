#include "stages/frontends/onnx.hpp"

#include "base/bytes.hpp"

namespace paceline {
namespace {

// The importer accepts both `--flag=value` and `--flag value`. The last occurrence counts.
std::string parameter_scope(const Strings& flags) {
  std::string scope = "model";
  for (std::size_t i = 0; i < flags.size(); ++i) {
    if (const auto joined = split_once(flags[i], "="); joined && joined->first == "--params-scope") {
      scope = joined->second;
    } else if (flags[i] == "--params-scope" && i + 1 < flags.size()) {
      scope = flags[++i];
    }
  }
  return scope;
}

// Removes a varint from the start of `bytes`. Nothing if it is truncated.
std::optional<std::uint64_t> take_varint(std::string_view& bytes) {
  std::uint64_t value = 0;
  for (unsigned shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
    const std::uint64_t byte = load<std::uint8_t>(bytes, 0);
    bytes.remove_prefix(1);
    value |= (byte & 0x7FU) << shift;
    if (byte < 0x80) {
      return value;
    }
  }
  return std::nullopt;
}

// The header of a protobuf field. ONNX's model and opset messages have only varint and length-delimited
// fields.
struct Field {
  std::uint64_t number = 0;
  std::uint64_t value = 0;
  std::uint64_t size = 0; // of what follows
};

std::optional<Field> take_field(std::string_view& bytes) {
  const auto tag = take_varint(bytes);
  const auto value = take_varint(bytes);
  if (!tag || !value) {
    return std::nullopt;
  }
  return Field{*tag >> 3U, *value, (*tag & 7U) == 2 ? *value : 0};
}

std::optional<std::uint64_t> version_if_default_domain(std::string_view opset) {
  std::optional<std::uint64_t> version;
  while (const auto field = take_field(opset)) {
    const std::string_view domain = opset.substr(0, field->size);
    if (field->number == 1 && !domain.empty() && domain != "ai.onnx") {
      return std::nullopt;
    }
    version = field->number == 2 ? field->value : version;
    opset.remove_prefix(domain.size());
  }
  return version;
}

} // namespace

Result<Strings> onnx_external_data(const fs::path& source) {
  // The encoding of {key: "location", value: ...}. Finding it needs no parser, and no memory for the weights.
  constexpr std::string_view k_entry = "\x0A\x08location\x12";
  constexpr std::size_t k_longest_entry = 1024;
  Strings names;
  std::string window;
  TRY(read_blocks(source, [&](std::string_view block) {
    window.erase(0, window.size() - std::min(window.size(), k_longest_entry)).append(block);
    for (auto found = split_once(window, k_entry); found; found = split_once(found->second, k_entry)) {
      const std::size_t low = load<std::uint8_t>(found->second, 0); // a varint of one or two bytes
      const std::size_t size =
        low < 128 ? low : low - 128 + (std::size_t{128} * load<std::uint8_t>(found->second, 1));
      if (const auto name = slice(found->second, low < 128 ? 1 : 2, size);
          name.size() == size && !has(names, name)) {
        names.emplace_back(name);
      }
    }
    return true;
  }));
  return names;
}

std::optional<std::uint64_t> onnx_opset(const fs::path& source) {
  constexpr std::uint64_t k_opset_import = 8;
  constexpr std::size_t k_most_fields = 10'000;
  constexpr std::size_t k_longest_opset = 512;
  const std::uint64_t end = size_of(source);
  std::uint64_t position = 0;
  for (std::size_t count = 0; count < k_most_fields && position < end; ++count) {
    const std::string window = read_range(source, position, k_longest_opset).value_or("");
    std::string_view rest = window;
    const auto field = take_field(rest);
    if (!field || field->size > end) {
      break;
    }
    if (field->number == k_opset_import) {
      if (const auto version = version_if_default_domain(rest.substr(0, field->size))) {
        return version;
      }
    }
    position += window.size() - rest.size() + field->size;
  }
  return std::nullopt;
}

ImportPlan plan_onnx_import(const ImportRequest& request) {
  constexpr std::uint64_t k_protobuf_limit = 2'000'000'000;
  constexpr std::uint64_t k_least_opset = 17;
  Strings options{"-o", k_source_name};
  // An older opset imports, and then fails to compile with an error that does not mention opsets. The upgrade
  // happens in memory, so it is impossible beyond protobuf's size limit.
  if (request.bytes >= k_protobuf_limit || has(request.flags, "--large-model")) {
    options.emplace_back("--large-model");
  } else if (onnx_opset(request.source).value_or(0) < k_least_opset) {
    options.push_back(fmt::format("--opset-version={}", k_least_opset));
  }
  if (request.bytes > k_most_inline_weights) {
    options.emplace_back("--externalize-params");
  }
  append(options, request.flags);
  return {.options = options,
          .weights = {parameter_scope(request.flags), "model_params.irpa"},
          .moves_weights = has(options, "--externalize-params")};
}

} // namespace paceline
