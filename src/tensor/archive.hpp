#pragma once

#include "base/files.hpp"
#include "tensor/tensor.hpp"

// Files of named tensors: IREE's parameter archives, and safetensors.

namespace paceline {

struct ArchivedTensor {
  std::string name;
  std::optional<TensorType> type; // an .irpa need not say
  std::uint64_t start = 0;
  std::uint64_t size = 0;
  std::string pattern; // for a splat entry, the bytes that repeat; empty if the data is stored
};

// Decided by the file's extension.
bool is_archive(const fs::path& file);

// In the order of the file. It reads no tensor's data.
Result<std::vector<ArchivedTensor>> list_archive(const fs::path& file);

Result<Tensor> read_archived(const fs::path& file, const ArchivedTensor& entry, const TensorType& type);

} // namespace paceline
