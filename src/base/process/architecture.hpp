#pragma once

#include <string>

namespace paceline {

// As `uname -m` prints it.
std::string host_architecture();

} // namespace paceline
