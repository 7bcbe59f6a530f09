#pragma once

#include "base/process/process.hpp"
#include "iree/toolchain.hpp"

#include <mutex>

namespace paceline {

// Asks each compiler once for all the flags that it lists. Safe to use from several threads.
class CompilerHelps {
public:
  explicit CompilerHelps(const ProcessLimits& limits) : m_limits(limits) {}

  // The output of --help-hidden, or "" if it lists no IREE flags.
  const std::string& of(const Compiler& compiler);

private:
  ProcessLimits m_limits;
  std::mutex m_mutex;
  std::map<fs::path, std::string> m_helps;
};

} // namespace paceline
