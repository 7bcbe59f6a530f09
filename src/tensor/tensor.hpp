#pragma once

#include "base/result.hpp"
#include "tensor/element_type.hpp"

#include <string>
#include <vector>

namespace paceline {

// A size that a function's signature leaves open.
inline constexpr std::int64_t k_dynamic = -1;

struct TensorType {
  std::vector<std::int64_t> shape;
  ElementType element;

  bool is_static() const;
  std::uint64_t element_count() const;
  std::uint64_t component_count() const { return element_count() * element.components(); }
  std::uint64_t byte_count() const { return ((component_count() * element.bits) + 7) / 8; }
  bool operator==(const TensorType&) const = default;
};

// "2x?xf32", or "f32" for rank 0.
Result<TensorType> parse_tensor_type(std::string_view text);
std::string to_string(const TensorType& type);

// Rejects an implausible rank or byte size before any memory is allocated.
Result<> check_size(const TensorType& type);

// Whether a tensor of shape `given` can be passed where `declared` is asked for.
bool shape_fits(const TensorType& given, const TensorType& declared);

// Row-major and little-endian, as IREE stores it.
struct Tensor {
  TensorType type;
  std::string bytes;

  static Tensor zeros(TensorType type);

  std::uint64_t component(std::uint64_t index) const;
  void set_component(std::uint64_t index, std::uint64_t bits);
};

// A component's value, with just the digits that tell it from its neighbours.
std::string format_component(const ElementType& type, std::uint64_t bits);

} // namespace paceline
