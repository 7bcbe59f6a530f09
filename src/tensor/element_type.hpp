#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

namespace paceline {

inline constexpr double k_infinity = std::numeric_limits<double>::infinity();

enum class Numbers : std::uint8_t { boolean, signless, signed_integer, unsigned_integer, real, complex };

// How a float format encodes infinities and NaNs.
enum class Specials : std::uint8_t {
  ieee,            // infinities and NaNs have the top exponent
  finite,          // "FN": no infinity, and all ones is NaN
  finite_one_zero, // "FNUZ": no infinity, and the pattern of minus zero is NaN
  powers_of_two,   // "FNU": an unsigned exponent alone, and all ones is NaN
};

// An element is made of one component, or two if it is complex. `bits` is the stored size of a component.
struct ElementType {
  std::string_view name; // as IREE's tools spell it
  Numbers numbers = Numbers::real;
  unsigned bits = 0;
  std::string_view npy_code; // without the byte order; empty if NumPy has no such type
  unsigned mantissa_bits = 0;
  Specials specials = Specials::ieee;

  bool is_float() const { return numbers == Numbers::real || numbers == Numbers::complex; }
  unsigned components() const { return numbers == Numbers::complex ? 2 : 1; }
  bool operator==(const ElementType& other) const { return name == other.name; }
};

std::optional<ElementType> element_type_named(std::string_view name);
std::optional<ElementType> element_type_of_npy(std::string_view code);

// Whether the two differ at most in the signedness of an integer, which IREE's ABI and .npy files both lose.
bool same_storage(const ElementType& a, const ElementType& b);

// Between a component's stored bits and its value. Floats round to nearest, ties to even.
double decode_float(const ElementType& type, std::uint64_t bits);
std::uint64_t encode_float(const ElementType& type, double value);
std::int64_t decode_signed(const ElementType& type, std::uint64_t bits);

// The number of representable steps between two floats that are not NaN.
std::uint64_t ulp_distance(const ElementType& type, std::uint64_t a, std::uint64_t b);

} // namespace paceline
