#include "base/process/architecture.hpp"

#include <sys/utsname.h>

namespace paceline {

std::string host_architecture() {
  utsname names{};
  ::uname(&names);
  return names.machine;
}

} // namespace paceline
