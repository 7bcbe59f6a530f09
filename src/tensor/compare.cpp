#include "tensor/compare.hpp"

#include "base/text.hpp"

#include <cmath>
#include <limits>

namespace paceline {
namespace {

struct Rule {
  bool by_distance = true;
  double atol = 0;
  double rtol = 0;
  std::optional<std::uint64_t> ulps;
  std::uint64_t int_atol = 0;
};

// Nothing if no element is finite.
std::optional<double> largest_magnitude(const Tensor& floats) {
  std::optional<double> largest;
  for (std::uint64_t i = 0, count = floats.type.component_count(); i < count; ++i) {
    if (const double value = decode_float(floats.type.element, floats.component(i)); std::isfinite(value)) {
      largest = std::max(largest.value_or(0), std::abs(value));
    }
  }
  return largest;
}

// True if no element is negative and the sums along some axis average 1. Rounding noise rarely passes this.
bool may_be_probabilities(const Tensor& floats) {
  double sum = 0;
  for (std::uint64_t i = 0, count = floats.type.component_count(); i < count; ++i) {
    const double value = decode_float(floats.type.element, floats.component(i));
    if (value < 0) {
      return false;
    }
    sum += value;
  }
  const auto count = static_cast<double>(floats.type.element_count());
  return std::ranges::any_of(floats.type.shape, [&](std::int64_t size) {
    return std::abs((sum * static_cast<double>(size) / count) - 1) < 0.05;
  });
}

// All the probabilities of a softmax over a vocabulary can be below the usual atol, so for those atol shrinks
// to a tenth of the largest. Other small tensors keep the usual atol, because they may be only rounding
// noise.
double default_atol(double usual, const Tensor& expected) {
  const double largest = largest_magnitude(expected).value_or(0);
  const bool is_small = largest > usual / 50 && largest / 10 < usual;
  return is_small && may_be_probabilities(expected) ? largest / 10 : usual;
}

Rule rule_for(const ElementType& type, const Tensor& expected, const Tolerance& tolerance) {
  if (!type.is_float()) {
    return {.int_atol = tolerance.int_atol.value_or(0)};
  }
  double usual = 1e-4;
  if (type.bits == 16) {
    usual = type.name == "bf16" ? 1e-2 : 1e-3;
  }
  return {
    .by_distance = tolerance.atol || tolerance.rtol || (!tolerance.ulps && !tolerance.cosine),
    .atol = tolerance.atol ? *tolerance.atol : default_atol(usual, expected),
    .rtol = tolerance.rtol.value_or(usual),
    .ulps = tolerance.ulps,
  };
}

std::string describe(const ElementType& type, const Rule& rule) {
  if (type.numbers == Numbers::boolean) {
    return "";
  }
  if (!type.is_float()) {
    return rule.int_atol == 0
             ? " (integers are compared exactly; only --int-atol or `int_atol` lets them differ)"
             : fmt::format(" (tolerance: int_atol {})", rule.int_atol);
  }
  Strings parts;
  if (rule.by_distance) {
    parts.push_back(fmt::format("atol {:.3g}, rtol {:g}", rule.atol, rule.rtol));
  }
  if (rule.ulps) {
    parts.push_back(count_of(*rule.ulps, "ULP"));
  }
  return parts.empty() ? "" : fmt::format(" (tolerance: {})", join(parts, " or "));
}

struct Difference {
  double error = 0; // infinite when a NaN or an infinity is out of place
  bool acceptable = true;
};

Difference compare_floats(const ElementType& type, double actual, double expected, const Rule& rule) {
  if (!std::isfinite(actual) || !std::isfinite(expected)) {
    const bool same = actual == expected || (std::isnan(actual) && std::isnan(expected));
    return {same ? 0 : k_infinity, same};
  }
  const double error = std::abs(actual - expected);
  const bool unruled = !rule.by_distance && !rule.ulps;
  return {error, unruled || (rule.by_distance && error <= rule.atol + (rule.rtol * std::abs(expected))) ||
                   (rule.ulps && ulp_distance(type, encode_float(type, actual),
                                              encode_float(type, expected)) <= *rule.ulps)};
}

Difference compare_integers(const ElementType& type, std::uint64_t actual, std::uint64_t expected,
                            const Rule& rule) {
  if (type.numbers == Numbers::boolean) {
    const bool same = (actual != 0) == (expected != 0);
    return {same ? 0.0 : 1.0, same};
  }
  // Flipping the sign bit puts signed numbers in the order of unsigned ones, and keeps their distances.
  const std::uint64_t flip =
    type.numbers == Numbers::unsigned_integer ? 0 : std::uint64_t{1} << (type.bits - 1);
  const std::uint64_t distance =
    std::max(actual ^ flip, expected ^ flip) - std::min(actual ^ flip, expected ^ flip);
  return {static_cast<double>(distance), distance <= rule.int_atol};
}

double cosine_distance(const Tensor& a, const Tensor& b) {
  long double product = 0;
  long double a_squared = 0;
  long double b_squared = 0;
  for (std::uint64_t i = 0, count = a.type.component_count(); i < count; ++i) {
    const long double x = decode_float(a.type.element, a.component(i));
    const long double y = decode_float(b.type.element, b.component(i));
    if (std::isfinite(x) && std::isfinite(y)) {
      product += x * y;
      a_squared += x * x;
      b_squared += y * y;
    }
  }
  if (a_squared == 0 || b_squared == 0) {
    return a_squared == b_squared ? 0 : 1;
  }
  return static_cast<double>(1 - (product / std::sqrt(a_squared * b_squared)));
}

std::string position_of(const TensorType& type, std::uint64_t element) {
  Strings indices(type.shape.size());
  for (std::size_t axis = indices.size(); axis-- > 0;) {
    const auto size = static_cast<std::uint64_t>(type.shape[axis]);
    indices[axis] = std::to_string(element % size);
    element /= size;
  }
  return fmt::format("[{}]", join(indices, ", "));
}

bool comparable(const TensorType& actual, const TensorType& expected) {
  const bool wider = actual.element.is_float() && actual.element.numbers == expected.element.numbers &&
                     expected.element.bits > actual.element.bits;
  return actual.shape == expected.shape && (wider || same_storage(actual.element, expected.element));
}

TensorComparison compare_elements(const Tensor& actual, const Tensor& expected, const Rule& rule) {
  const ElementType& type = actual.type.element;
  const ElementType& expected_type = expected.type.element;
  TensorComparison result;
  std::uint64_t worst = 0;
  double worst_error = -1;
  std::optional<std::uint64_t> last_wrong_element;
  for (std::uint64_t i = 0, count = actual.type.component_count(); i < count; ++i) {
    const Difference difference =
      type.is_float() ? compare_floats(type, decode_float(type, actual.component(i)),
                                       decode_float(expected_type, expected.component(i)), rule)
                      : compare_integers(expected_type, actual.component(i), expected.component(i), rule);
    if (std::isfinite(difference.error)) {
      result.max_abs_error = std::max(result.max_abs_error, difference.error);
    }
    if (difference.acceptable) {
      continue;
    }
    const std::uint64_t element = i / type.components();
    result.wrong_elements += std::exchange(last_wrong_element, element) == element ? 0U : 1U;
    if (difference.error > worst_error) {
      worst_error = difference.error;
      worst = i;
    }
  }
  if (result.wrong_elements > 0) {
    result.agreement = Agreement::other_values;
    result.explanation = fmt::format(
      "{} of {} wrong; the worst is at {}: {}, expected {}{}", result.wrong_elements,
      count_of(actual.type.element_count(), "element"), position_of(actual.type, worst / type.components()),
      format_component(type.is_float() ? type : expected_type, actual.component(worst)),
      format_component(expected_type, expected.component(worst)), describe(type, rule));
  }
  return result;
}

} // namespace

Tolerance overridden(const Tolerance& usual, const Tolerance& given) {
  Tolerance tolerance = given.atol || given.rtol || given.ulps || given.cosine ? given : usual;
  tolerance.int_atol = given.int_atol ? given.int_atol : usual.int_atol;
  return tolerance;
}

Blindness blindness_of(const Tensor& expected, const ElementType& actual_type, const Tolerance& tolerance) {
  const ElementType& type = expected.type.element;
  const std::uint64_t count = expected.type.component_count();
  if (count == 0) {
    return Blindness::none; // an empty tensor is fully checked by its shape
  }
  const Rule rule = rule_for(actual_type, expected, tolerance);
  if (!type.is_float()) {
    for (std::uint64_t i = 0; i < count; ++i) {
      if (!compare_integers(type, 0, expected.component(i), rule).acceptable) {
        return Blindness::none;
      }
    }
    return Blindness::zero_would_match;
  }
  const std::optional<double> largest = largest_magnitude(expected);
  if (!largest) {
    return Blindness::nothing_finite;
  }
  const bool has_direction = tolerance.cosine && *largest > 0;
  return !has_direction && compare_floats(actual_type, 0, *largest, rule).acceptable
           ? Blindness::zero_would_match
           : Blindness::none;
}

TensorComparison other_type(const TensorType& actual, const TensorType& expected) {
  return {.agreement = Agreement::other_type,
          .explanation = fmt::format("it is {}, expected {}", to_string(actual), to_string(expected))};
}

TensorComparison compare_tensors(const Tensor& actual, const Tensor& expected, const Tolerance& tolerance) {
  if (!comparable(actual.type, expected.type)) {
    return other_type(actual.type, expected.type);
  }
  TensorComparison result =
    compare_elements(actual, expected, rule_for(actual.type.element, expected, tolerance));
  if (result.agreement == Agreement::match && tolerance.cosine && actual.type.element.is_float()) {
    if (const double distance = cosine_distance(actual, expected); distance > *tolerance.cosine) {
      result.agreement = Agreement::other_values;
      result.explanation =
        fmt::format("the cosine distance is {:.3g}, over the tolerance of {:g}; the largest error is {:.3g}",
                    distance, *tolerance.cosine, result.max_abs_error);
    }
  }
  return result;
}

} // namespace paceline
