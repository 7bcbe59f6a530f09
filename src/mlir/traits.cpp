#include "mlir/traits.hpp"

#include "base/text.hpp"

namespace paceline {
namespace {

// Of the first operations of a text.
bool has_line_starting(const fs::path& source, std::string_view start, bool may_be_nested) {
  constexpr std::size_t k_opening_bytes = 65536;
  const std::string opening = read_start(source, k_opening_bytes).value_or("");
  return std::ranges::any_of(split_lines(opening), [&](std::string_view line) {
    return (may_be_nested ? trim(line) : line).starts_with(start);
  });
}

} // namespace

// Bytecode has the names of operations too, without their dialects.
Result<Effects> effects_of(const fs::path& source) {
  constexpr std::size_t k_overlap = 32;
  const bool is_bytecode = TRY(read_start(source, 4)) == "ML\xEFR";
  bool stores_global = false;
  bool has_mutable_global = is_bytecode;
  bool changes_arguments = false;
  std::string window;
  TRY(read_blocks(source, [&](std::string_view block) {
    window.erase(0, window.size() - std::min(window.size(), k_overlap)).append(block);
    stores_global = stores_global || contains(window, "global.store") || contains(window, "global_store");
    has_mutable_global = has_mutable_global || contains(window, "mutable");
    changes_arguments = changes_arguments || contains(window, "overwrite.tensor.contents") ||
                        contains(window, "!torch.tensor<") || contains(window, "tensor.alias");
    return true;
  }));
  return Effects{stores_global && has_mutable_global, changes_arguments};
}

bool is_lone_executable(const fs::path& source) {
  return has_line_starting(source, "hal.executable ", false) && !file_contains(source, "util.func") &&
         !has_line_starting(source, "func.func ", false);
}

bool carries_its_target(const fs::path& source) {
  return is_lone_executable(source) || (has_line_starting(source, "hal.executable ", true) &&
                                        file_contains(source, "iree.benchmark = \"dispatch\""));
}

} // namespace paceline
