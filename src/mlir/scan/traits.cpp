#include "mlir/scan/traits.hpp"

#include "base/text.hpp"

#include <set>

namespace paceline {
namespace {

// Searches only the beginning of the file.
bool has_line_starting(const fs::path& source, std::string_view start, bool may_be_nested) {
  constexpr std::size_t k_opening_bytes = 65536;
  const std::string opening = read_start(source, k_opening_bytes).value_or("");
  return std::ranges::any_of(split_lines(opening), [&](std::string_view line) {
    return (may_be_nested ? trim(line) : line).starts_with(start);
  });
}

// The subset of `words` that occur in the file. This works on bytecode too, which stores operation names
// without their dialect prefix.
Result<std::set<std::string>> words_in(const fs::path& source, const Strings& words) {
  constexpr std::size_t k_overlap = 32; // more than any word
  std::set<std::string> found;
  std::string window;
  TRY(read_blocks(source, [&](std::string_view block) {
    window.erase(0, window.size() - std::min(window.size(), k_overlap)).append(block);
    for (const std::string& word : words) {
      if (!found.contains(word) && contains(window, word)) {
        found.insert(word);
      }
    }
    return true;
  }));
  return found;
}

} // namespace

Result<Effects> effects_of(const fs::path& source) {
  const bool is_bytecode = TRY(read_start(source, 4)) == "ML\xEFR";
  const auto found = TRY(words_in(source, {"mutable", "global.store", "global_store",
                                           "overwrite.tensor.contents", "!torch.tensor<", "tensor.alias"}));
  const auto holds = [&](const char* word) { return found.contains(word); };
  return Effects{.keeps_state =
                   (is_bytecode || holds("mutable")) && (holds("global.store") || holds("global_store")),
                 .changes_arguments =
                   holds("overwrite.tensor.contents") || holds("!torch.tensor<") || holds("tensor.alias")};
}

Result<bool> takes_any_integers(const fs::path& source) {
  const Strings undefined_for_some{
    "index_cast", "index.cast", "xindex>",  ": index,", ": index)", "gather", "Gather", "scatter", "Scatter",
    "embedding",  "aten.index", "nll_loss", "Loss\"",   "divsi",    "divui",  "remsi",  "remui"};
  return TRY(words_in(source, undefined_for_some)).empty();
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
