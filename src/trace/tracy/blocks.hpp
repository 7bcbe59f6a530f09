#pragma once

#include "trace/byte_source.hpp"

#include <memory>
#include <vector>

struct ZSTD_DCtx_s;

namespace paceline {

bool is_tracy_magic(std::string_view first_four_bytes);

// The container of a .tracy file: blocks of zstd or LZ4.
class TracyBlocks {
public:
  explicit TracyBlocks(ByteSource& source);

  // The content of the next few blocks, in the memory of `buffer`. Empty once the file ends or proves
  // damaged.
  std::string unpack_batch(std::string buffer);

private:
  // Blocks are interleaved round-robin over several compression streams, each with its own state.
  struct Lane {
    std::unique_ptr<ZSTD_DCtx_s, std::size_t (*)(ZSTD_DCtx_s*)> zstd{nullptr, nullptr};
    std::string previous_block;
  };

  // Each returns the number of bytes that it wrote, which is 0 for damage.
  std::size_t unpack_block(char* out);
  static std::size_t unpack_zstd(Lane& lane, std::string_view packed, char* out);
  static std::size_t unpack_lz4(Lane& lane, std::string_view packed, char* out);

  ByteSource& m_source;
  std::vector<Lane> m_lanes;
  bool m_is_zstd = true;
  bool m_has_more = true;
  std::uint64_t m_count = 0;
};

} // namespace paceline
