#include "base/hash.hpp"

#include "base/units.hpp"

#include <openssl/evp.h>
#include <sys/stat.h>

#include <cerrno>

namespace paceline {
namespace {

Duration since_epoch(const timespec& time) {
  return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec);
}

} // namespace

Hasher::Hasher() : m_context(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  EVP_DigestInit_ex(m_context.get(), EVP_sha256(), nullptr);
}

Hasher& Hasher::bytes(std::string_view data) {
  EVP_DigestUpdate(m_context.get(), data.data(), data.size());
  return *this;
}

Hasher& Hasher::field(std::string_view value) {
  return bytes(fmt::format("{}:", value.size())).bytes(value);
}

Hasher& Hasher::fields(const Strings& values) {
  bytes(fmt::format("{}*", values.size()));
  for (const std::string& value : values) {
    field(value);
  }
  return *this;
}

std::string Hasher::finish() {
  constexpr std::string_view k_digits = "0123456789abcdef";
  std::array<unsigned char, 32> digest{};
  EVP_DigestFinal_ex(m_context.get(), digest.data(), nullptr);
  std::string hex;
  for (const unsigned char byte : digest) {
    hex += k_digits[byte / 16];
    hex += k_digits[byte % 16];
  }
  return hex;
}

std::string hash_text(std::string_view text) {
  return Hasher().bytes(text).finish();
}

Result<std::string> hash_file(const fs::path& file) {
  Hasher hasher;
  TRY(read_blocks(file, [&](std::string_view block) {
    hasher.bytes(block);
    return true;
  }));
  return hasher.finish();
}

Result<FileIdentity> identity_of(const fs::path& file) {
  struct stat status{};
  if (::stat(file.c_str(), &status) != 0) {
    return file_error("read", file, errno);
  }
  const Duration changed = since_epoch(status.st_ctim);
  const Duration granularity = status.st_ctim.tv_nsec == 0 ? 2s : 20ms;
  return FileIdentity{
    .text = fmt::format("{:x}-{:x}-{:x}-{:x}-{:x}", status.st_dev, status.st_ino, status.st_size,
                        since_epoch(status.st_mtim).count(), changed.count()),
    .settled = std::chrono::system_clock::now().time_since_epoch() - changed > granularity,
  };
}

} // namespace paceline
