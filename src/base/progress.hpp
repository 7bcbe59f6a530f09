#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace paceline {

inline constexpr std::size_t k_unknown_steps = SIZE_MAX;

// Progress reporting for the layers below cli/, which may not print. Safe to call from any thread. This base
// class discards everything.
class Progress {
public:
  virtual ~Progress() = default;

  // Starts a phase of `steps` steps, such as "compiling".
  virtual void begin(std::string_view /*phase*/, std::size_t /*steps*/) {}
  virtual void working_on(std::string_view /*item*/) {}
  virtual void step_done(std::string_view /*summary*/) {}

  // Shows an intermediate result. `render` is given the available width in columns, or 0.
  virtual void show(const std::function<std::string(std::size_t width)>& /*render*/) {}
  virtual void note(std::string_view /*message*/) {}
  virtual void warn(std::string_view /*message*/) {}
};

} // namespace paceline
