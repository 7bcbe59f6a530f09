#pragma once

#include "base/files.hpp"
#include "base/text.hpp"

#include <memory>

struct evp_md_ctx_st;

namespace paceline {

// SHA-256, in lower-case hex.
class Hasher {
public:
  Hasher();

  Hasher& bytes(std::string_view data);
  // Fields carry their length, so that ("ab", "c") and ("a", "bc") differ.
  Hasher& field(std::string_view value);
  Hasher& fields(const Strings& values);

  std::string finish();

private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> m_context;
};

std::string hash_text(std::string_view text);
Result<std::string> hash_file(const fs::path& file);

// A file's device, inode, size and time stamps, which change whenever its content may have changed.
struct FileIdentity {
  std::string text;
  bool settled = false; // old enough that a further write would get another time stamp
};

Result<FileIdentity> identity_of(const fs::path& file);

} // namespace paceline
