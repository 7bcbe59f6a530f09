#pragma once

#include "cache/store.hpp"
#include "tensor/value.hpp"

namespace paceline {

// Checks the files that values name, and converts the values to self-contained forms that every IREE release
// reads. Random values, long literals and tensors in formats that IREE cannot read become raw files in the
// store. A .npy value also gets its type. `declared` are the function's types at these positions, for files
// that do not record one.
Result<std::vector<Value>> settle_values(Store& store, const std::vector<Value>& values,
                                         const std::vector<std::optional<TensorType>>& declared = {},
                                         std::uint64_t first_seed = 0);

// The same for expected values, which keep their slices.
Result<std::vector<Value>> settle_expected(Store& store, const std::vector<Value>& values);

// A few integers become a literal, which a person can read in a command line, and all else a file.
Result<Value> settle_tensor(Store& store, const Tensor& tensor);

// Settles only the literals that are too long for a command line.
Result<std::vector<Value>> shorten_literals(Store& store, std::vector<Value> values);

// Not a bare number, a bare buffer or (null).
bool is_tensor(const Value& settled);

// The tensor of a settled value. A bare number has no type of its own, and takes `scalar_type`.
Result<Tensor> load_value(const Value& value, const ElementType& scalar_type);

} // namespace paceline
