#include "trace/tracy/tracy.hpp"

#include "exercise.hpp"
#include "trace/tracy/stream.hpp"

#include <lz4.h>

using namespace paceline;

namespace {

std::string unpacked(std::string_view file) {
  constexpr std::size_t k_largest = 400'000;
  ByteSource source(file);
  TracyStream stream(source);
  std::string content;
  while (stream.ok() && content.size() < k_largest) {
    stream.append_to(content, 256);
  }
  return content;
}

std::string packed(std::string_view content) {
  constexpr std::size_t k_block = 65536;
  std::string file = "tlZ\x04";
  std::string block(2 * k_block, '\0');
  for (std::size_t start = 0; start < content.size(); start += k_block) {
    const std::string_view part = content.substr(start, k_block);
    const int size = LZ4_compress_default(std::to_address(part.begin()), block.data(),
                                          static_cast<int>(part.size()), static_cast<int>(block.size()));
    file.append(reinterpret_cast<const char*>(&size), sizeof size)
      .append(block, 0, static_cast<std::size_t>(size));
  }
  return file;
}

} // namespace

// NOLINTBEGIN(*-identifier-naming): libFuzzer's names
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t capacity);

// A change to packed bytes seldom gets past the codec, so most changes are made to the content.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t capacity,
                                               unsigned seed) {
  std::string content = unpacked(as_text(data, size));
  if (seed % 8 == 0 || content.empty()) {
    return LLVMFuzzerMutate(data, size, capacity);
  }
  content.resize(
    LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(content.data()), content.size(), content.size()));
  return packed(content).copy(reinterpret_cast<char*>(data), capacity);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return exercise_reader(as_text(data, size), read_tracy);
}
// NOLINTEND(*-identifier-naming)
