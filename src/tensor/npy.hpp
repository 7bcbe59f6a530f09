#pragma once

#include "base/files.hpp"
#include "tensor/tensor.hpp"

namespace paceline {

// One array of a .npy file, which may hold several in a row.
struct NpyArray {
  TensorType type;
  bool big_endian = false;
  bool fortran_order = false;
  std::uint64_t start = 0; // of its header
  std::uint64_t data_start = 0;
  bool is_untyped = false; // ml_dtypes saves f8 and i4 as plain bytes, one for each element

  std::uint64_t end() const { return data_start + type.byte_count(); }
};

// `bytes` starts at the array's magic number, and need not include its data.
Result<NpyArray> parse_npy_header(std::string_view bytes);

// Reads the header at `start`, and checks that the file holds all of the data.
Result<NpyArray> inspect_npy(const fs::path& file, std::uint64_t start = 0);

// Converts byte order and element order to IREE's.
Result<Tensor> read_npy(const fs::path& file, const NpyArray& array);
Result<Tensor> read_npy(const fs::path& file);

bool is_npy(const fs::path& file);

// Fails for a type that NumPy lacks.
Result<> write_npy(const fs::path& file, const Tensor& tensor);

// A file of bare elements, with exactly the size that `type` calls for.
Result<> check_raw(const fs::path& file, const TensorType& type);
Result<Tensor> read_raw(const fs::path& file, const TensorType& type);

} // namespace paceline
