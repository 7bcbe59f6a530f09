#include "trace/tracy_stream.hpp"

#include <lz4.h>
#include <zstd.h>

#include <algorithm>

namespace paceline {
namespace {

constexpr std::string_view k_magic = "tr\xFDP"; // followed by the codec and the number of streams
constexpr std::string_view k_old_lz4_magic = "tlZ\x04";
constexpr std::string_view k_old_zstd_magic = "tZst";
constexpr std::size_t k_block_size = 65536;

// Real files shrink 10- to 30-fold. One that claims far more would only cost time and memory.
constexpr std::uint64_t k_greatest_expansion = 300;
constexpr std::uint64_t k_blocks_free_of_that_rule = 64;

} // namespace

bool is_tracy_magic(std::string_view first_four_bytes) {
  return first_four_bytes == k_magic || first_four_bytes == k_old_lz4_magic ||
         first_four_bytes == k_old_zstd_magic;
}

TracyStream::TracyStream(ByteSource& source) : m_source(source) {
  const std::string magic(source.take(4));
  const std::string_view layout = magic == k_magic ? source.take(2) : "";
  m_is_zstd = layout.empty() ? magic == k_old_zstd_magic : layout[0] == 1;
  m_lanes.resize(magic == k_magic ? load<std::uint8_t>(layout, 1) : 1);
  m_ok = is_tracy_magic(magic) && !m_lanes.empty() && load<std::uint8_t>(layout, 0) <= 1;
}

std::size_t TracyStream::unpack_zstd(Lane& lane, std::string_view packed) {
  if (!lane.zstd) {
    constexpr int k_largest_window_log = 25; // 32 MB; the capture tool's level needs 2
    lane.zstd = {ZSTD_createDCtx(), ZSTD_freeDCtx};
    ZSTD_DCtx_setParameter(lane.zstd.get(), ZSTD_d_windowLogMax, k_largest_window_log);
  }
  ZSTD_inBuffer in{packed.data(), packed.size(), 0};
  ZSTD_outBuffer out{lane.block.data(), lane.block.size(), 0};
  const bool failed = ZSTD_isError(ZSTD_decompressStream(lane.zstd.get(), &out, &in)) != 0;
  return failed || in.pos != in.size ? 0 : out.pos;
}

std::size_t TracyStream::unpack_lz4(Lane& lane, std::string_view packed) {
  const int size = LZ4_decompress_safe_usingDict(
    packed.data(), lane.block.data(), static_cast<int>(packed.size()), static_cast<int>(lane.block.size()),
    lane.previous_block.data(), static_cast<int>(lane.previous_block.size()));
  return static_cast<std::size_t>(std::max(size, 0));
}

bool TracyStream::next_block() {
  const std::size_t packed_size = m_ok ? load<std::uint32_t>(m_source.take(4), 0) : 0;
  const bool plausible =
    m_blocks < k_blocks_free_of_that_rule + (m_source.position() * k_greatest_expansion / k_block_size);
  if (packed_size == 0 || packed_size > 2 * k_block_size || !plausible ||
      m_source.peek(packed_size).size() < packed_size) {
    fail();
    return false;
  }
  Lane& lane = m_lanes[m_blocks++ % m_lanes.size()];
  if (!m_is_zstd) {
    lane.block.swap(lane.previous_block);
  }
  lane.block.resize(k_block_size);
  const std::size_t size = (m_is_zstd ? unpack_zstd : unpack_lz4)(lane, m_source.take(packed_size));
  m_next = lane.block.data();
  m_end = m_next + size;
  m_ok = size > 0;
  return m_ok;
}

void TracyStream::read_across_blocks(char* out, std::size_t count) {
  std::fill_n(out, count, '\0');
  while (count > 0 && (m_next != m_end || next_block())) {
    const std::size_t part = std::min(count, static_cast<std::size_t>(m_end - m_next));
    out = std::copy_n(m_next, part, out);
    m_next += part;
    count -= part;
  }
}

void TracyStream::append_to(std::string& text, std::size_t count) {
  text.resize(text.size() + count);
  read_across_blocks(&text[text.size() - count], count);
}

void TracyStream::skip(std::uint64_t count) {
  while (count > 0 && (m_next != m_end || next_block())) {
    const std::uint64_t part = std::min(count, static_cast<std::uint64_t>(m_end - m_next));
    m_next += part;
    count -= part;
  }
}

} // namespace paceline
