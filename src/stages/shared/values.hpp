#pragma once

#include "cache/store.hpp"
#include "tensor/value.hpp"

namespace paceline {

// Checks the files that values name, and leaves only forms that stand alone and that every IREE release
// reads. Random values, and arrays that IREE could not read as they are, become raw files in the store. A
// .npy value also gets its type.
Result<std::vector<Value>> settle_values(Store& store, const std::vector<Value>& values);

// The tensor of a settled value. A bare number has no type of its own, and takes `scalar_type`.
Result<Tensor> load_value(const Value& value, const ElementType& scalar_type);

} // namespace paceline
