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
};

Rule rule_for(const ElementType& type, const Tolerance& tolerance) {
  double usual = 1e-4;
  if (type.bits == 16) {
    usual = type.name == "bf16" ? 1e-2 : 1e-3;
  }
  return {
    .by_distance = tolerance.atol || tolerance.rtol || (!tolerance.ulps && !tolerance.cosine),
    .atol = tolerance.atol.value_or(usual),
    .rtol = tolerance.rtol.value_or(usual),
    .ulps = tolerance.ulps,
  };
}

std::string describe(const Rule& rule) {
  Strings parts;
  if (rule.by_distance) {
    parts.push_back(fmt::format("atol {:g}, rtol {:g}", rule.atol, rule.rtol));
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

Difference compare_integers(const ElementType& type, std::uint64_t actual, std::uint64_t expected) {
  if (type.numbers == Numbers::boolean) {
    const bool same = (actual != 0) == (expected != 0);
    return {same ? 0.0 : 1.0, same};
  }
  const auto value_of = [&](std::uint64_t bits) {
    return type.numbers == Numbers::unsigned_integer ? static_cast<double>(bits)
                                                     : static_cast<double>(decode_signed(type, bits));
  };
  // Large neighbours are equal as doubles, but still at least 1 apart.
  return {actual == expected ? 0 : std::max(1.0, std::abs(value_of(actual) - value_of(expected))),
          actual == expected};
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
                      : compare_integers(expected_type, actual.component(i), expected.component(i));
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
      format_component(expected_type, expected.component(worst)), type.is_float() ? describe(rule) : "");
  }
  return result;
}

} // namespace

TensorComparison other_type(const TensorType& actual, const TensorType& expected) {
  return {.agreement = Agreement::other_type,
          .explanation = fmt::format("it is {}, expected {}", to_string(actual), to_string(expected))};
}

TensorComparison compare_tensors(const Tensor& actual, const Tensor& expected, const Tolerance& tolerance) {
  if (!comparable(actual.type, expected.type)) {
    return other_type(actual.type, expected.type);
  }
  TensorComparison result = compare_elements(actual, expected, rule_for(actual.type.element, tolerance));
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
