#pragma once

#include "iree/invocation.hpp"

namespace paceline {

// The way from a source to its module with the stock tools on PATH, in one folder.
struct StockBuild {
  Strings commands;                  // for a shell
  std::string module;                // what they leave
  std::optional<Parameters> weights; // if they also leave those
};

// `bytes` is the size of the source, or 0 if that is not known yet.
StockBuild stock_build(const std::string& source, std::uint64_t bytes, const Flags& flags);

} // namespace paceline
