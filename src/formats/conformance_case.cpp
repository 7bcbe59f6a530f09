#include "formats/conformance_case.hpp"

#include "iree/flags/flag_files.hpp"
#include "plan/model_settings.hpp"

#include <set>

namespace paceline {
namespace {

constexpr const char* k_flag_file = "run_module_io_flags.txt";

void collect_cases(const fs::path& folder, std::set<fs::path>& visited, std::vector<fs::path>& cases) {
  if (is_conformance_case(folder)) {
    cases.push_back(folder);
    return;
  }
  if (std::error_code ignored; !visited.insert(fs::canonical(folder, ignored)).second) {
    return; // links can form a loop
  }
  for (const fs::path& entry : list_folder(folder)) {
    // Hidden folders hold a venv or git's data.
    if (!entry.filename().string().starts_with('.') && is_folder(entry)) {
      collect_cases(entry, visited, cases);
    }
  }
}

} // namespace

bool is_conformance_case(const fs::path& folder) {
  return is_file(folder / k_flag_file);
}

std::vector<fs::path> find_conformance_cases(const fs::path& folder) {
  std::vector<fs::path> cases;
  std::set<fs::path> visited;
  collect_cases(folder, visited, cases);
  return cases;
}

Result<Model> read_conformance_case(const fs::path& folder) {
  std::vector<fs::path> sources = list_folder(folder);
  std::erase_if(sources, [](const fs::path& file) { return !ending_of(file).starts_with(".mlir"); });
  if (sources.size() != 1) {
    return bad_input("{} has {}; a case needs exactly one", display_path(folder),
                     count_of(sources.size(), ".mlir file"));
  }
  const fs::path flag_file = folder / k_flag_file;
  Model model{.name = folder.filename().string(), .source = sources.front().string()};
  model.flags.run = TRY(at(flag_file.string(), resolve_flags({"--flagfile=" + flag_file.string()}, folder)));
  TRY(at(flag_file.string(), adopt_run_flags(model, model.flags.run, folder)));
  return model;
}

} // namespace paceline
