#pragma once

#include <fmt/core.h>
#include <tl/expected.hpp>

#include <array>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>

namespace paceline {

enum class ErrorKind : std::uint8_t {
  error, // a tool refused, and said why
  crash,
  timeout,
  out_of_memory,
  disk,
  bad_input, // the user's options or files are at fault
  mismatch,
  sanitizer,
  unsupported,  // no such device
  incompatible, // the module and the runtime do not fit
  exceeded,
  unavailable, // a tool, a download or a machine is out of reach
  interrupted,
  nothing_selected,
  bad_source, // the compiler cannot parse the source; bad input, unless another compiler can
};

constexpr auto enum_names(ErrorKind /*tag*/) {
  return std::array{"error",     "crash",       "timeout",     "out-of-memory",    "disk",
                    "bad-input", "mismatch",    "sanitizer",   "unsupported",      "incompatible",
                    "exceeded",  "unavailable", "interrupted", "nothing-selected", "bad-source"};
}

struct Error {
  ErrorKind kind = ErrorKind::error;
  std::string message;     // for a person: the place, the cause and the cure
  std::string signature;   // for grouping equal failures of a tool; empty for our own errors
  std::string tool_output; // the command that failed and all that it printed, if one did
};

// tl::expected lacks [[nodiscard]], so a dropped error would compile in silence.
template <typename T = void>
struct [[nodiscard]] Result : tl::expected<T, Error> {
  using tl::expected<T, Error>::expected;
};

using Failed = tl::unexpected<Error>;

template <typename... Args>
Failed fail(ErrorKind kind, fmt::format_string<Args...> format, Args&&... args) {
  return Failed(Error{kind, fmt::format(format, std::forward<Args>(args)...)});
}

template <typename... Args>
Failed bad_input(fmt::format_string<Args...> format, Args&&... args) {
  return fail(ErrorKind::bad_input, format, std::forward<Args>(args)...);
}

// Puts `place` in front of the message of a failed result.
template <typename T>
Result<T> at(std::string_view place, Result<T> result) {
  if (!result && !place.empty()) {
    result.error().message = fmt::format("{}: {}", place, result.error().message);
  }
  return result;
}

// For best-effort work, such as filling a cache, whose failure changes no answer.
template <typename T>
void ignore_error(const Result<T>& /*result*/) {}

namespace detail {

template <typename T>
T take_value(Result<T>& result) {
  if constexpr (!std::is_void_v<T>) {
    return std::move(*result);
  }
}

} // namespace detail
} // namespace paceline

// Gives the value of a Result, or returns its error from the enclosing function.
#define TRY(...) PACELINE_TRY(PACELINE_PASTE(tried_, __COUNTER__), __VA_ARGS__)

#define PACELINE_PASTE(a, b) PACELINE_PASTE_EXPANDED(a, b)
#define PACELINE_PASTE_EXPANDED(a, b) a##b
#define PACELINE_TRY(result, ...)                                                                            \
  __extension__({                                                                                            \
    auto result = (__VA_ARGS__); /* NOLINT(*-macro-parentheses): a declaration */                            \
    if (!(result)) {                                                                                         \
      return ::paceline::Failed(std::move((result).error()));                                                \
    }                                                                                                        \
    ::paceline::detail::take_value(result);                                                                  \
  })
