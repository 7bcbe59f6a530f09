#include "iree/compiler_tools.hpp"

#include "base/bytes.hpp"
#include "base/json/json.hpp"

namespace paceline {

std::string fixed_source_name(const fs::path& source) {
  return source.extension() == ".mlirbc" ? "model.mlirbc" : k_imported_name;
}

Strings compile_command(const fs::path& program, const fs::path& source, const FlagList& flags) {
  Strings argv{program.string(), fixed_source_name(source), "-o", k_module_name};
  append(argv, flags.words());
  return argv;
}

Strings import_arguments(const fs::path& onnx_file, std::uint64_t bytes, const Strings& flags) {
  // As MLIR text, weights take twice their size, and the compiler several times that.
  constexpr std::uint64_t k_most_inline_weights = 200'000'000;
  constexpr std::uint64_t k_protobuf_limit = 2'000'000'000;
  Strings arguments{onnx_file.string(), "-o", k_imported_name};
  // An older opset imports, and then fails to compile without a word about opsets. A newer one is left as it
  // is. Upgrading happens in memory, so it is not to be had beyond the size of a protobuf.
  arguments.emplace_back(bytes < k_protobuf_limit && !has(flags, "--large-model") ? "--opset-version=17"
                                                                                  : "--large-model");
  if (bytes > k_most_inline_weights) {
    arguments.emplace_back("--externalize-params");
  }
  append(arguments, flags);
  return arguments;
}

Result<Strings> external_data_of(const fs::path& onnx_file) {
  // The encoding of {key: "location", value: ...}. Finding it needs no parser, and no memory for the weights.
  constexpr std::string_view k_entry = "\x0A\x08location\x12";
  constexpr std::size_t k_longest_entry = 1024;
  Strings names;
  std::string window;
  TRY(read_blocks(onnx_file, [&](std::string_view block) {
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
  for (const std::string& name : names) {
    if (!is_inner_name(name)) {
      return bad_input("{} keeps weights in {}, which is outside its own folder or no plain file name; ONNX "
                       "forbids that, so export the model again",
                       display_path(onnx_file), shorten(json_string(name), 200));
    }
  }
  return names;
}

} // namespace paceline
