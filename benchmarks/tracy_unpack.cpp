// Unpacks a zstd .tracy file on one thread and does nothing else: the floor for any reader of it.

#include <zstd.h>

#include <array>
#include <cstdint>
#include <fstream>
#include <vector>

int main(int argc, char** argv) { // NOLINT(*-exception-escape)
  std::ifstream in(argc > 1 ? argv[1] : "", std::ios::binary);
  std::array<char, 6> header{};
  if (!in.read(header.data(), header.size()) || header[4] != 1 || header[5] <= 0) {
    return 1;
  }
  std::vector<ZSTD_DCtx*> streams(static_cast<std::size_t>(header[5]));
  for (ZSTD_DCtx*& stream : streams) {
    stream = ZSTD_createDCtx();
  }
  std::vector<char> packed;
  std::vector<char> block(65536);
  std::uint32_t size = 0;
  for (std::size_t index = 0; in.read(reinterpret_cast<char*>(&size), sizeof size); ++index) {
    packed.resize(size);
    in.read(packed.data(), size);
    ZSTD_inBuffer source{packed.data(), packed.size(), 0};
    ZSTD_outBuffer target{block.data(), block.size(), 0};
    if (ZSTD_isError(ZSTD_decompressStream(streams[index % streams.size()], &target, &source)) != 0) {
      return 1;
    }
  }
}
