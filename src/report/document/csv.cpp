#include "report/document/document.hpp"

namespace paceline {
namespace {

std::string csv_cell(std::string_view text) {
  std::string cell = printable(text);
  if (trim(cell).find_first_of("=+-@") == 0 && !parse_number<double>(cell)) {
    cell.insert(0, "'");
  }
  return cell.find_first_of(",;\"\n\t") == std::string::npos ? cell
                                                             : "\"" + replace_all(cell, "\"", "\"\"") + "\"";
}

} // namespace

std::string render_csv(const std::vector<Strings>& rows) {
  std::string text;
  for (Strings row : rows) {
    std::ranges::transform(row, row.begin(), csv_cell);
    text += join(row, ",") + "\n";
  }
  return without_ci_commands(text);
}

} // namespace paceline
