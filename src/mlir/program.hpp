#pragma once

// Files in MLIR's generic form, as --mlir-print-op-generic writes them.

#include "base/files.hpp"
#include "mlir/operation.hpp"

#include <map>

namespace paceline::ir {

// A long string, which is how weights are written. It stays in its file, and the tree has only its number.
struct Blob {
  std::uint64_t start = 0;
  std::uint64_t size = 0;
};

struct Program {
  Operation module;
  std::map<std::string, std::string> resources; // what each dense_resource<KEY> stands for
  fs::path file;
  std::vector<Blob> blobs;
};

// The size limit for a program's text. Blobs do not count, and may have any size.
inline constexpr std::uint64_t k_most_program_text = 100'000'000;

// The file must outlive the program.
Result<Program> read_program(const fs::path& file);
// For a text without blobs.
Result<Program> parse_program(std::string_view text);

std::string to_text(const Operation& op);
// Writes `module` with those weights of `origin` that it uses.
Result<> write_program(const fs::path& file, const Operation& module, const Program& origin);

// Starts the number of a blob. The printer never writes this character.
inline constexpr char k_blob_mark = '\1';

} // namespace paceline::ir
