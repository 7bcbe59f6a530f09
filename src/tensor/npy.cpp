#include "tensor/npy.hpp"

#include "base/bytes.hpp"
#include "base/text.hpp"

namespace paceline {
namespace {

constexpr std::string_view k_magic = "\x93NUMPY";
constexpr std::size_t k_longest_header = 65536 + 12;

// What follows `key` and its colon in the header, a Python dictionary.
std::string_view value_of(std::string_view header, std::string_view key) {
  const auto at_key = split_once(header, key);
  const auto at_colon = at_key ? split_once(at_key->second, ":") : std::nullopt;
  return at_colon ? trim(at_colon->second) : "";
}

Result<std::vector<std::int64_t>> parse_shape(std::string_view text) {
  const auto tuple = split_once(text, ")");
  if (!tuple || !text.starts_with('(')) {
    return bad_input("its header has no shape; save it again with numpy.save");
  }
  std::vector<std::int64_t> shape;
  for (const std::string_view word : split_words(tuple->first, "(, L")) {
    shape.push_back(parse_number<std::int64_t>(word).value_or(-1));
    if (shape.back() < 0) {
      return bad_input("its header has a bad shape; save it again with numpy.save");
    }
  }
  return shape;
}

// NumPy lacks the types of ml_dtypes, so their headers record little more than the element size.
std::optional<ElementType> element_type_saved_as(std::string_view code) {
  for (const auto& [saved, name] : {std::pair("V2", "bf16"), {"f1", "f8E5M2"}, {"V1", "ui8"}}) {
    if (code == saved) {
      return element_type_named(name);
    }
  }
  return element_type_of_npy(code);
}

Failed not_npy(std::string_view bytes) {
  if (bytes.starts_with("PK")) {
    return bad_input("it is an .npz archive; save one array with numpy.save");
  }
  if (bytes.starts_with("version https://git-lfs")) {
    return bad_input("it is a Git LFS pointer, not the data; run `git lfs pull`");
  }
  return bad_input(
    "it is not a .npy file; save it with numpy.save, or give raw data a type, as in 2x3xf32=@data.bin");
}

Tensor to_row_major(const Tensor& source) {
  const auto& shape = source.type.shape;
  const std::size_t width = source.type.element.components() * source.type.element.bits / 8;
  Tensor result = Tensor::zeros(source.type);
  for (std::uint64_t from = 0; from < source.type.element_count(); ++from) {
    std::uint64_t to = 0;
    std::uint64_t rest = from;
    for (const std::int64_t signed_size : shape) {
      const auto size = static_cast<std::uint64_t>(signed_size);
      to = (to * size) + (rest % size);
      rest /= size;
    }
    source.bytes.copy(&result.bytes[to * width], width, from * width);
  }
  return result;
}

} // namespace

Result<NpyArray> parse_npy_header(std::string_view bytes) {
  if (!bytes.starts_with(k_magic) && !k_magic.starts_with(bytes)) {
    return not_npy(bytes);
  }
  const bool version_1 = load<std::uint8_t>(bytes, 6) <= 1;
  const std::size_t header_start = version_1 ? 10 : 12;
  const std::size_t header_size = version_1 ? load<std::uint16_t>(bytes, 8) : load<std::uint32_t>(bytes, 8);
  if (bytes.size() < header_start + header_size) {
    return bad_input("it is truncated inside its header; copy or save it again");
  }
  const std::string_view header = bytes.substr(header_start, header_size);

  const auto words = split_words(value_of(header, "descr"), "'\"");
  const std::string_view code = words.empty() ? "?" : words.front();
  const auto element = element_type_saved_as(code.substr(1));
  if (!element) {
    return bad_input("its NumPy type '{}' is not one of IREE's; convert it with astype",
                     printable(shorten(code, 20)));
  }
  NpyArray array{
    .type = {TRY(parse_shape(value_of(header, "shape"))), *element},
    .big_endian = code.starts_with('>'),
    .fortran_order = value_of(header, "fortran_order").starts_with("True"),
    .data_start = header_start + header_size,
    .is_untyped = code.ends_with("V1"),
  };
  TRY(check_size(array.type));
  return array;
}

Result<NpyArray> inspect_npy(const fs::path& file, std::uint64_t start) {
  NpyArray array =
    TRY(at(display_path(file), parse_npy_header(TRY(read_range(file, start, k_longest_header)))));
  array.start = start;
  array.data_start += start;
  if (const std::uint64_t size = size_of(file); size < array.end()) {
    return bad_input("{} is truncated: {} needs {} bytes of data and the file has {}; copy or save it again",
                     display_path(file), to_string(array.type), array.type.byte_count(),
                     size - array.data_start);
  }
  return array;
}

Result<Tensor> read_npy(const fs::path& file, const NpyArray& array) {
  Tensor tensor{array.type, TRY(read_range(file, array.data_start, array.type.byte_count()))};
  if (tensor.bytes.size() != array.type.byte_count()) {
    return bad_input("{} changed while it was being read", display_path(file));
  }
  if (array.big_endian) {
    const std::ptrdiff_t width = array.type.element.bits / 8;
    for (auto component = tensor.bytes.begin(); component != tensor.bytes.end(); component += width) {
      std::reverse(component, component + width);
    }
  }
  return array.fortran_order ? to_row_major(tensor) : std::move(tensor);
}

Result<Tensor> read_npy(const fs::path& file) {
  return read_npy(file, TRY(inspect_npy(file)));
}

bool is_npy(const fs::path& file) {
  return read_start(file, k_magic.size()).value_or("") == k_magic;
}

Result<> write_npy(const fs::path& file, const Tensor& tensor) {
  if (tensor.type.element.npy_code.empty()) {
    return bad_input("NumPy has no type for {}", tensor.type.element.name);
  }
  Strings sizes;
  for (const std::int64_t size : tensor.type.shape) {
    sizes.push_back(std::to_string(size));
  }
  // Just as NumPy spells it, since IREE's tools read no other spelling.
  const std::string header =
    fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}\n",
                tensor.type.element.bits > 8 ? '<' : '|', tensor.type.element.npy_code, join(sizes, ", "),
                sizes.size() == 1 ? "," : "");
  const std::array<char, 4> version_and_size{1, 0, static_cast<char>(header.size() % 256),
                                             static_cast<char>(header.size() / 256)};
  return write_file(file, std::string(k_magic).append(version_and_size.data(), version_and_size.size()) +
                            header + tensor.bytes);
}

Result<> check_raw(const fs::path& file, const TensorType& type) {
  const std::string start = TRY(read_start(file, k_magic.size()));
  if (size_of(file) == type.byte_count()) {
    return {};
  }
  if (start == k_magic) {
    return bad_input("{0} is a .npy file, which carries its own type; write just @{0}", display_path(file));
  }
  return bad_input("{} has {} bytes, but {} needs {}; correct the type or the file", display_path(file),
                   size_of(file), to_string(type), type.byte_count());
}

Result<Tensor> read_raw(const fs::path& file, const TensorType& type) {
  TRY(check_raw(file, type));
  return read_npy(file, {.type = type});
}

} // namespace paceline
