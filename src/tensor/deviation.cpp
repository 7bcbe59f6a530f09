#include "tensor/deviation.hpp"

#include "base/random.hpp"

#include <algorithm>
#include <cmath>

namespace paceline {
namespace {

double number_at(const Tensor& tensor, std::uint64_t index) {
  const ElementType& type = tensor.type.element;
  const std::uint64_t bits = tensor.component(index);
  if (type.is_float()) {
    return decode_float(type, bits);
  }
  return type.numbers == Numbers::unsigned_integer ? static_cast<double>(bits)
                                                   : static_cast<double>(decode_signed(type, bits));
}

void add_pair(Deviation& deviation, double actual, double right) {
  if (std::isfinite(right)) {
    deviation.scale = std::max(deviation.scale, std::abs(right));
  }
  if (std::isfinite(actual) && std::isfinite(right)) {
    deviation.absolute = std::max(deviation.absolute, std::abs(actual - right));
  } else if (actual != right && !(std::isnan(actual) && std::isnan(right))) {
    deviation.absolute = k_infinity;
  }
}

std::vector<double> sorted_numbers(const Tensor& tensor) {
  std::vector<double> numbers(tensor.type.component_count());
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const double number = number_at(tensor, i);
    numbers[i] = std::isnan(number) ? k_infinity : number;
  }
  std::ranges::sort(numbers);
  return numbers;
}

} // namespace

Deviation deviation_of(const Tensor& actual, const Tensor& right) {
  if (actual.type.shape != right.type.shape ||
      actual.type.component_count() != right.type.component_count()) {
    return {k_infinity, 1};
  }
  Deviation deviation;
  for (std::uint64_t i = 0, count = right.type.component_count(); i < count; ++i) {
    add_pair(deviation, number_at(actual, i), number_at(right, i));
  }
  // IREE forgets which integers are signed, and a double cannot tell all large ones apart.
  if (!right.type.element.is_float() && actual.type.element.bits == right.type.element.bits) {
    deviation.absolute = actual.bytes == right.bytes ? 0 : std::max(deviation.absolute, 1.0);
  }
  return deviation;
}

Deviation unordered_deviation_of(const Tensor& actual, const Tensor& right) {
  if (actual.type.component_count() != right.type.component_count()) {
    return {k_infinity, 1};
  }
  const std::vector<double> ours = sorted_numbers(actual);
  const std::vector<double> theirs = sorted_numbers(right);
  Deviation deviation;
  for (std::size_t i = 0; i < ours.size(); ++i) {
    add_pair(deviation, ours[i], theirs[i]);
  }
  return deviation;
}

double epsilon_of(const ElementType& type) {
  return type.is_float() ? std::ldexp(1.0, -static_cast<int>(type.mantissa_bits)) : 0;
}

bool has_nan(const Tensor& tensor) {
  for (std::uint64_t i = 0, count = tensor.type.component_count(); i < count; ++i) {
    if (std::isnan(number_at(tensor, i))) {
      return true;
    }
  }
  return false;
}

Tensor with_floats_as(Tensor tensor, const ElementType& type) {
  if (tensor.type.element.numbers != Numbers::real) {
    return tensor;
  }
  Tensor converted = Tensor::zeros({tensor.type.shape, type});
  for (std::uint64_t i = 0, count = tensor.type.component_count(); i < count; ++i) {
    converted.set_component(i, encode_float(type, number_at(tensor, i)));
  }
  return converted;
}

Tensor nudged(Tensor tensor, std::uint64_t seed) {
  const ElementType& type = tensor.type.element;
  Random random(seed);
  for (std::uint64_t i = 0, count = type.is_float() ? tensor.type.component_count() : 0; i < count; ++i) {
    const double number = number_at(tensor, i);
    const std::uint64_t moved = tensor.component(i) + (random.next() % 3) - 1;
    // Whole numbers may be counts or masks, which nothing has rounded.
    if (std::isfinite(number) && number != std::floor(number)) {
      tensor.set_component(i, moved);
    }
  }
  return tensor;
}

} // namespace paceline
