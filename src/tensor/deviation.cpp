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

// Tracks large and small values with separate scales, so that a mask of -1e9 does not hide the other errors.
class Tally {
public:
  void add(double actual, double right) {
    constexpr double k_large = 4096;
    const double magnitude = std::isfinite(right) ? std::abs(right) : 0;
    Deviation& part = magnitude < k_large ? m_small : m_large;
    part.scale = std::max(part.scale, magnitude);
    m_least_large = magnitude < k_large ? m_least_large : std::min(m_least_large, magnitude);
    ++m_count;
    if (actual != right && !(std::isnan(actual) && std::isnan(right))) {
      ++m_differing;
      part.absolute = std::isfinite(actual) && std::isfinite(right)
                        ? std::max(part.absolute, std::abs(actual - right))
                        : k_infinity;
    }
  }

  Deviation deviation() const {
    constexpr double k_gap = 64;
    const Deviation small{m_small.absolute, std::max(m_small.scale, 1.0)};
    Deviation worst{std::max(m_small.absolute, m_large.absolute), std::max(m_small.scale, m_large.scale)};
    if (m_large.scale > 0 && m_least_large > k_gap * small.scale && small.relative() >= m_large.relative()) {
      worst = small;
    }
    worst.share = m_differing / std::max(m_count, 1.0);
    return worst;
  }

private:
  Deviation m_small;
  Deviation m_large;
  double m_least_large = k_infinity;
  double m_count = 0;
  double m_differing = 0;
};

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
  Tally tally;
  for (std::uint64_t i = 0, count = right.type.component_count(); i < count; ++i) {
    tally.add(number_at(actual, i), number_at(right, i));
  }
  Deviation deviation = tally.deviation();
  // Integers are compared by their bytes, since IREE drops signedness and a double cannot hold every int64.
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
  Tally tally;
  for (std::size_t i = 0; i < ours.size(); ++i) {
    tally.add(ours[i], theirs[i]);
  }
  return tally.deviation();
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
    // Whole numbers are left alone, since they may be exact counts or masks.
    if (std::isfinite(number) && number != std::floor(number)) {
      tensor.set_component(i, moved);
    }
  }
  return tensor;
}

} // namespace paceline
