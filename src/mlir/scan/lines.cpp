#include "mlir/scan/lines.hpp"

#include "base/text.hpp"

namespace paceline {

Result<> for_each_line_start(const fs::path& source, const std::function<void(std::string_view)>& visit) {
  constexpr std::size_t k_longest = 4096;
  std::string line;
  const auto finish_line = [&] {
    if (const std::string_view text = trim(line); !text.starts_with("//")) {
      visit(text);
    }
    line.clear();
  };
  TRY(read_blocks(source, [&](std::string_view block) {
    while (true) {
      const std::size_t end = block.find('\n');
      line += block.substr(0, std::min(end, k_longest - line.size()));
      if (end == std::string_view::npos) {
        return true;
      }
      finish_line();
      block.remove_prefix(end + 1);
    }
  }));
  finish_line();
  return {};
}

} // namespace paceline
