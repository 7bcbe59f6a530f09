#include "stages/repro/stock_build.hpp"

namespace paceline {

StockBuild stock_build(const ImportRequest& request, const FlagList& compile_flags, const fs::path& scripts) {
  std::string source = request.source.string();
  if (is_module(source)) {
    return {.module = source};
  }
  StockBuild build{.module = k_module_name};
  if (const Frontend* const frontend = frontend_for(source)) {
    const ImportPlan plan = frontend->plan_import(request);
    Strings argv{std::string(frontend->stock_tool), source};
    if (frontend->stock_tool.empty()) {
      build.commands.push_back(
        fmt::format("# the import needs: pip install {}", frontend->packages.requirements));
      argv = {"python3", "-B", (scripts / frontend->script).string(), source};
    }
    append(argv, plan.options);
    build.commands.push_back(shell_line(argv));
    if (plan.moves_weights) {
      build.weights = plan.weights;
    }
    source = plan.output;
  } else if (fs::path(source).lexically_normal() != fixed_source_name(source)) {
    build.commands.push_back(shell_line({"ln", "-sf", source, fixed_source_name(source)}));
  }
  build.commands.push_back(shell_line(compile_command("iree-compile", source, compile_flags)));
  return build;
}

bool is_imported_by_script(const std::string& source) {
  const Frontend* const frontend = frontend_for(source);
  return frontend != nullptr && frontend->stock_tool.empty();
}

} // namespace paceline
