#include "tensor/tensor.hpp"

#include "base/text.hpp"
#include "base/units.hpp"

#include <cmath>
#include <cstring>

namespace paceline {

bool TensorType::is_static() const {
  return !has(shape, k_dynamic);
}

std::uint64_t TensorType::element_count() const {
  std::uint64_t count = 1;
  for (const std::int64_t size : shape) {
    count *= static_cast<std::uint64_t>(size);
  }
  return count;
}

Result<TensorType> parse_tensor_type(std::string_view text) {
  auto parts = split(trim(text), 'x');
  const auto element = element_type_named(parts.back());
  if (!element) {
    return bad_input(
      "'{}' does not end in an element type; write it like 2x3xf32, with i1, i8 to i64, ui8 to ui64, "
      "f16, bf16, f32 or f64",
      shorten(text, 60));
  }
  parts.pop_back();
  TensorType type{{}, *element};
  for (const std::string_view part : parts) {
    const auto size = parse_number<std::int64_t>(part);
    if (part != "?" && size.value_or(-1) < 0) {
      return bad_input("'{}' in '{}' is not a size; write it like 2x3xf32", shorten(part, 30),
                       shorten(text, 60));
    }
    type.shape.push_back(size.value_or(k_dynamic));
  }
  TRY(check_size(type));
  return type;
}

std::string to_string(const TensorType& type) {
  std::string text;
  for (const std::int64_t size : type.shape) {
    text += size == k_dynamic ? "?x" : fmt::format("{}x", size);
  }
  return text.append(type.element.name);
}

Result<> check_size(const TensorType& type) {
  constexpr std::uint64_t k_largest_bytes = 16'000'000'000;
  constexpr std::size_t k_highest_rank = 128;
  if (type.shape.size() > k_highest_rank) {
    return bad_input("a tensor of rank {} is beyond the limit of {}", type.shape.size(), k_highest_rank);
  }
  double bytes = type.element.components() * type.element.bits / 8.0;
  for (const std::int64_t size : type.shape) {
    bytes *= static_cast<double>(std::max<std::int64_t>(size, 1));
  }
  if (bytes > k_largest_bytes) {
    return bad_input("{} is larger than {}, the limit for one tensor", to_string(type),
                     format_size(k_largest_bytes));
  }
  return {};
}

bool shape_fits(const TensorType& given, const TensorType& declared) {
  return std::ranges::equal(given.shape, declared.shape, [](std::int64_t size, std::int64_t wanted) {
    return wanted == k_dynamic || size == wanted;
  });
}

Tensor Tensor::zeros(TensorType type) {
  std::string bytes(type.byte_count(), '\0');
  return {std::move(type), std::move(bytes)};
}

std::uint64_t Tensor::component(std::uint64_t index) const {
  if (type.element.bits == 4) { // two to a byte, low half first
    return (std::uint64_t{static_cast<unsigned char>(bytes[index / 2])} >> (4 * (index % 2))) & 0xFU;
  }
  const std::size_t width = type.element.bits / 8;
  std::uint64_t bits = 0;
  std::memcpy(&bits, &bytes[index * width], width);
  return bits;
}

void Tensor::set_component(std::uint64_t index, std::uint64_t bits) {
  if (type.element.bits == 4) {
    const std::uint64_t shift = 4 * (index % 2);
    const std::uint64_t other_half = static_cast<unsigned char>(bytes[index / 2]) & (0xF0U >> shift);
    bytes[index / 2] = static_cast<char>(other_half | ((bits & 0xFU) << shift));
    return;
  }
  const std::size_t width = type.element.bits / 8;
  std::memcpy(&bytes[index * width], &bits, width);
}

std::string format_component(const ElementType& type, std::uint64_t bits) {
  if (type.numbers == Numbers::boolean || type.numbers == Numbers::unsigned_integer) {
    return std::to_string(bits);
  }
  if (!type.is_float()) {
    return std::to_string(decode_signed(type, bits));
  }
  const double value = decode_float(type, bits);
  if (std::isnan(value)) {
    return "NaN";
  }
  return type.bits == 64 ? fmt::format("{}", value) : fmt::format("{}", static_cast<float>(value));
}

} // namespace paceline
