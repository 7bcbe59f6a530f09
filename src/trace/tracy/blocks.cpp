#include "trace/tracy/blocks.hpp"

#include "base/bytes.hpp"

#include <lz4.h>
#include <zstd.h>

#include <algorithm>

namespace paceline {
namespace {

constexpr std::string_view k_magic = "tr\xFDP"; // followed by the codec and the number of streams
constexpr std::string_view k_old_lz4_magic = "tlZ\x04";
constexpr std::string_view k_old_zstd_magic = "tZst";
constexpr std::size_t k_block_size = 65536;
constexpr std::size_t k_batch_size = 8 * k_block_size;

// Guards against decompression bombs. Real files compress 10- to 30-fold.
constexpr std::uint64_t k_greatest_expansion = 300;
constexpr std::uint64_t k_blocks_free_of_that_rule = 64;

} // namespace

bool is_tracy_magic(std::string_view first_four_bytes) {
  return first_four_bytes == k_magic || first_four_bytes == k_old_lz4_magic ||
         first_four_bytes == k_old_zstd_magic;
}

TracyBlocks::TracyBlocks(ByteSource& source) : m_source(source) {
  const std::string magic(source.take(4));
  const std::string_view layout = magic == k_magic ? source.take(2) : "";
  m_is_zstd = layout.empty() ? magic == k_old_zstd_magic : layout[0] == 1;
  m_lanes.resize(magic == k_magic ? load<std::uint8_t>(layout, 1) : 1);
  m_has_more = is_tracy_magic(magic) && !m_lanes.empty() && load<std::uint8_t>(layout, 0) <= 1;
}

std::size_t TracyBlocks::unpack_zstd(Lane& lane, std::string_view packed,
                                     char* out) { // NOLINT(*-non-const-parameter): zstd writes there
  if (!lane.zstd) {
    constexpr int k_largest_window_log = 25; // 32 MB; the capture tool needs only 2 MB
    lane.zstd = {ZSTD_createDCtx(), ZSTD_freeDCtx};
    ZSTD_DCtx_setParameter(lane.zstd.get(), ZSTD_d_windowLogMax, k_largest_window_log);
  }
  ZSTD_inBuffer source{packed.data(), packed.size(), 0};
  ZSTD_outBuffer target{out, k_block_size, 0};
  const bool failed = ZSTD_isError(ZSTD_decompressStream(lane.zstd.get(), &target, &source)) != 0;
  return failed || source.pos != source.size ? 0 : target.pos;
}

std::size_t TracyBlocks::unpack_lz4(Lane& lane, std::string_view packed, char* out) {
  const int size =
    LZ4_decompress_safe_usingDict(packed.data(), out, static_cast<int>(packed.size()), k_block_size,
                                  lane.previous_block.data(), static_cast<int>(lane.previous_block.size()));
  lane.previous_block.assign(out, static_cast<std::size_t>(std::max(size, 0)));
  return lane.previous_block.size();
}

std::size_t TracyBlocks::unpack_block(char* out) {
  const std::size_t packed_size = load<std::uint32_t>(m_source.take(4), 0);
  const bool plausible =
    m_count < k_blocks_free_of_that_rule + (m_source.position() * k_greatest_expansion / k_block_size);
  if (packed_size == 0 || packed_size > 2 * k_block_size || !plausible ||
      m_source.peek(packed_size).size() < packed_size) {
    return 0;
  }
  return (m_is_zstd ? unpack_zstd : unpack_lz4)(m_lanes[m_count++ % m_lanes.size()],
                                                m_source.take(packed_size), out);
}

std::string TracyBlocks::unpack_batch(std::string buffer) {
  std::size_t filled = 0;
  while (m_has_more && filled + k_block_size <= k_batch_size) {
    buffer.resize(std::max(buffer.size(), filled + k_block_size));
    const std::size_t size = unpack_block(&buffer[filled]);
    filled += size;
    m_has_more = size > 0;
  }
  buffer.resize(filled);
  return buffer;
}

} // namespace paceline
