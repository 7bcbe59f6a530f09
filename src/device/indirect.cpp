#include "device/indirect.hpp"

#include <csignal>
namespace paceline {

std::string whole_seconds(Duration duration) {
  return std::to_string(std::chrono::ceil<std::chrono::seconds>(duration).count());
}

void take_shell_status(ProcessResult& process) {
  constexpr int k_signal_base = 128;
  if (process.ending == Ending::exited && process.code > k_signal_base &&
      process.code <= k_signal_base + SIGSYS) {
    process.ending = Ending::signalled;
    process.code -= k_signal_base;
  }
}

} // namespace paceline
