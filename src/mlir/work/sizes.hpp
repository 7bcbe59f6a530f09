#pragma once

// Constant propagation from the shapes of a function's arguments to the shapes of its tensors. Whatever
// depends on data or on a branch stays unknown.

#include "mlir/operation.hpp"

#include <cstdint>
#include <map>
#include <span>

namespace paceline::ir {

// The bits of an integer of any width.
using Integer = std::optional<std::uint64_t>;
using Shape = std::vector<Integer>;

// The element width of a type such as tensor<4x?xf32, #encoding> or f32.
unsigned element_bits(std::string_view type);

// One of the groups into which `operandSegmentSizes` divides the operands.
std::span<const Value> operand_group(const Operation& op, std::size_t group);

class Sizes {
public:
  // Works out the results of `op` from what is known of its operands.
  void follow(const Operation& op);

  Integer integer(const Value& value) const;
  void set_integer(const Value& value, Integer bits);

  // The shape known from the value's type and the operations followed so far. Empty for a scalar.
  Shape shape(const Value& value) const;
  void set_shape(const Value& value, Shape shape) { m_shapes[value.name] = std::move(shape); }
  // The shape of `type`, with `sizes` filling in its dynamic dimensions.
  Shape shape_with(std::string_view type, std::span<const Value> sizes) const;

private:
  Integer compute(const Operation& op) const;
  std::optional<std::int64_t> signed_integer(const Value& value) const;
  void follow_tensors(const Operation& op);

  std::map<std::string, Integer> m_integers;
  std::map<std::string, Shape> m_shapes;
};

} // namespace paceline::ir
