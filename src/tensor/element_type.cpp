#include "tensor/element_type.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

namespace paceline {
namespace {

using enum Numbers;

constexpr std::array<ElementType, 27> k_types{{
  {"i1", boolean, 8, "b1"},
  {"i4", signless, 4, ""},
  {"i8", signless, 8, "i1"},
  {"i16", signless, 16, "i2"},
  {"i32", signless, 32, "i4"},
  {"i64", signless, 64, "i8"},
  {"si4", signed_integer, 4, ""},
  {"si8", signed_integer, 8, "i1"},
  {"si16", signed_integer, 16, "i2"},
  {"si32", signed_integer, 32, "i4"},
  {"si64", signed_integer, 64, "i8"},
  {"ui4", unsigned_integer, 4, ""},
  {"ui8", unsigned_integer, 8, "u1"},
  {"ui16", unsigned_integer, 16, "u2"},
  {"ui32", unsigned_integer, 32, "u4"},
  {"ui64", unsigned_integer, 64, "u8"},
  {"f8E4M3FN", real, 8, "", 3, Specials::finite},
  {"f8E4M3FNUZ", real, 8, "", 3, Specials::finite_one_zero},
  {"f8E5M2", real, 8, "", 2},
  {"f8E5M2FNUZ", real, 8, "", 2, Specials::finite_one_zero},
  {"f8E8M0FNU", real, 8, "", 0, Specials::powers_of_two},
  {"f16", real, 16, "f2", 10},
  {"bf16", real, 16, "", 7},
  {"f32", real, 32, "f4", 23},
  {"f64", real, 64, "f8", 52},
  {"cf64", complex, 32, "c8", 23},
  {"cf128", complex, 64, "c16", 52},
}};

constexpr double k_nan = std::numeric_limits<double>::quiet_NaN();

constexpr std::uint64_t bit(unsigned position) {
  return std::uint64_t{1} << position;
}

// The layout of a float format of at most 16 bits.
struct SmallFloat {
  explicit SmallFloat(const ElementType& type) : mantissa_bits(type.mantissa_bits), sign(bit(type.bits - 1)) {
    const unsigned exponent_bits = type.bits - 1 - mantissa_bits;
    const bool one_zero = type.specials == Specials::finite_one_zero;
    bias = static_cast<int>(bit(exponent_bits - 1)) - (one_zero ? 0 : 1);
    nan = one_zero ? sign : sign - 1;
    overflow = type.specials == Specials::ieee ? sign - bit(mantissa_bits) : nan;
  }

  unsigned mantissa_bits;
  std::uint64_t sign;
  int bias = 0;
  std::uint64_t nan = 0;
  std::uint64_t overflow = 0; // the first magnitude that is not a finite number
};

double decode_small(const ElementType& type, std::uint64_t bits) {
  const SmallFloat format(type);
  const std::uint64_t magnitude = bits & (format.sign - 1);
  const double sign = (bits & format.sign) != 0 ? -1 : 1;
  if (bits == format.nan || magnitude >= format.overflow) {
    return type.specials == Specials::ieee && magnitude == format.overflow ? sign * k_infinity : k_nan;
  }
  const auto exponent = static_cast<int>(magnitude >> format.mantissa_bits);
  const std::uint64_t significand =
    (magnitude % bit(format.mantissa_bits)) + (exponent > 0 ? bit(format.mantissa_bits) : 0);
  return sign * std::ldexp(static_cast<double>(significand),
                           std::max(exponent, 1) - format.bias - static_cast<int>(format.mantissa_bits));
}

std::uint64_t encode_small(const ElementType& type, double value) {
  const SmallFloat format(type);
  if (std::isnan(value)) {
    return format.nan;
  }
  std::uint64_t magnitude = format.overflow;
  if (std::isfinite(value)) {
    const int exponent = value == 0 ? 1 : std::max(std::ilogb(value) + format.bias, 1);
    const double significand = std::nearbyint(
      std::ldexp(std::abs(value), format.bias - exponent + static_cast<int>(format.mantissa_bits)));
    // Adding lets the significand's leading one, and any carry from rounding, spill into the exponent.
    magnitude = std::min(magnitude, (static_cast<std::uint64_t>(exponent - 1) << format.mantissa_bits) +
                                      static_cast<std::uint64_t>(significand));
  }
  const bool has_sign = std::signbit(value) && (magnitude != 0 || type.specials != Specials::finite_one_zero);
  return magnitude | (has_sign ? format.sign : 0);
}

constexpr int k_power_bias = 127;
constexpr std::uint64_t k_power_nan = 255;

std::optional<ElementType> find_type(std::string_view wanted, std::string_view ElementType::* key) {
  const auto* const type = std::ranges::find(k_types, wanted, key);
  return wanted.empty() || type == k_types.end() ? std::nullopt : std::optional(*type);
}

} // namespace

std::optional<ElementType> element_type_named(std::string_view name) {
  return find_type(name, &ElementType::name);
}

std::optional<ElementType> element_type_of_npy(std::string_view code) {
  return find_type(code, &ElementType::npy_code);
}

bool same_storage(const ElementType& a, const ElementType& b) {
  const auto is_integer = [](const ElementType& type) { return !type.is_float() && type.numbers != boolean; };
  return a == b || (is_integer(a) && is_integer(b) && a.bits == b.bits);
}

double decode_float(const ElementType& type, std::uint64_t bits) {
  if (type.bits == 32) {
    return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  }
  if (type.bits == 64) {
    return std::bit_cast<double>(bits);
  }
  if (type.specials == Specials::powers_of_two) {
    return bits == k_power_nan ? k_nan : std::ldexp(1.0, static_cast<int>(bits) - k_power_bias);
  }
  return decode_small(type, bits);
}

std::uint64_t encode_float(const ElementType& type, double value) {
  if (type.bits == 32) {
    return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  }
  if (type.bits == 64) {
    return std::bit_cast<std::uint64_t>(value);
  }
  if (type.specials == Specials::powers_of_two) {
    const double exponent = std::round(std::log2(std::abs(value))) + k_power_bias;
    return exponent < k_power_nan ? static_cast<std::uint64_t>(std::max(exponent, 0.0)) : k_power_nan;
  }
  return encode_small(type, value);
}

std::int64_t decode_signed(const ElementType& type, std::uint64_t bits) {
  const std::uint64_t sign = bit(type.bits - 1);
  return static_cast<std::int64_t>((bits ^ sign) - sign);
}

std::uint64_t ulp_distance(const ElementType& type, std::uint64_t a, std::uint64_t b) {
  const std::uint64_t sign = bit(type.specials == Specials::powers_of_two ? type.bits : type.bits - 1);
  const std::uint64_t small = std::min(a % sign, b % sign);
  const std::uint64_t large = std::max(a % sign, b % sign);
  return ((a ^ b) & sign) != 0 ? large + small : large - small;
}

} // namespace paceline
