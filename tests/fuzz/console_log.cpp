#include "trace/console_log.hpp"

#include "exercise.hpp"

using namespace paceline;

// NOLINTNEXTLINE(*-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return exercise_reader(as_text(data, size), read_console_log);
}
