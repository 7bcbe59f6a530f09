#include "stages/repro/stock_build.hpp"

#include "stages/frontends/frontend.hpp"

namespace paceline {

StockBuild stock_build(const std::string& source, std::uint64_t bytes, const Flags& flags) {
  if (is_module(source)) {
    return {.module = source};
  }
  StockBuild build{.module = k_module_name};
  if (const Frontend* const frontend = frontend_for(source)) {
    const ImportPlan plan = frontend->plan_import(source, bytes, flags.import);
    build.commands.push_back(fmt::format("{} {}", frontend->stock_tool, shell_line(plan.arguments)));
    if (plan.moves_weights) {
      build.weights = plan.weights;
    }
  } else if (fs::path(source).lexically_normal() != fixed_source_name(source)) {
    build.commands.push_back(shell_line({"ln", "-sf", source, fixed_source_name(source)}));
  }
  build.commands.push_back(shell_line(compile_command("iree-compile", source, flags.compile)));
  return build;
}

} // namespace paceline
