#include "iree/compiler_helps.hpp"

namespace paceline {

const std::string& CompilerHelps::of(const Compiler& compiler) {
  const std::scoped_lock lock(m_mutex);
  const auto [entry, is_new] = m_helps.try_emplace(compiler.program);
  if (is_new) {
    const Result<ProcessResult> process = run_process({.argv = {compiler.program.string(), "--help-hidden"},
                                                       .limits = m_limits,
                                                       .private_network = compiler.traced,
                                                       .capture_limit = std::size_t{16} << 20U});
    entry->second = process && contains(process->out, " --iree-") ? process->out : "";
  }
  return entry->second;
}

} // namespace paceline
