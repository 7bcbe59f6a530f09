#include "trace/ireeprof.hpp"

#include "exercise.hpp"

using namespace paceline;

// NOLINTNEXTLINE(*-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return exercise_reader(as_text(data, size),
                         [](ByteSource& source, const ReadOptions&) { return read_ireeprof(source); });
}
