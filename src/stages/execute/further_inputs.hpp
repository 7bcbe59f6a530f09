#pragma once

#include "tensor/value.hpp"

// Inputs that may tell more than the made-up ones, whose integers are zeros and whose floats lie in -1..1.

namespace paceline {

enum class OtherIntegers : std::uint8_t { zeros_and_ones, one_to_three };

bool has_integers(const std::vector<Value>& inputs);

// Bare scalars change too, floats among them, since all of those are made up as 0.
std::vector<Value> with_other_integers(std::vector<Value> inputs, OtherIntegers integers);

std::vector<Value> with_positive_floats(std::vector<Value> inputs);

} // namespace paceline
