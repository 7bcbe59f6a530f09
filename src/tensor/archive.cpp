#include "tensor/archive.hpp"

#include "base/bytes.hpp"
#include "base/json/json.hpp"
#include "base/text.hpp"

#include <array>

namespace paceline {
namespace {

constexpr std::uint64_t k_largest_index = 100'000'000;

struct Spellings {
  std::string_view iree;
  std::string_view torch;
  std::string_view safetensors;
};

constexpr auto k_spellings = std::to_array<Spellings>({
  {"i1", "bool", "BOOL"},
  {"i8", "int8", "I8"},
  {"i16", "int16", "I16"},
  {"i32", "int32", "I32"},
  {"i64", "int64", "I64"},
  {"ui8", "uint8", "U8"},
  {"ui16", "uint16", "U16"},
  {"ui32", "uint32", "U32"},
  {"ui64", "uint64", "U64"},
  {"f8E4M3FN", "float8_e4m3fn", "F8_E4M3"},
  {"f8E4M3FNUZ", "float8_e4m3fnuz", "F8_E4M3FNUZ"},
  {"f8E5M2", "float8_e5m2", "F8_E5M2"},
  {"f8E5M2FNUZ", "float8_e5m2fnuz", "F8_E5M2FNUZ"},
  {"f16", "float16", "F16"},
  {"bf16", "bfloat16", "BF16"},
  {"f32", "float32", "F32"},
  {"f64", "float64", "F64"},
  {"cf64", "complex64", "C64"},
  {"cf128", "complex128", "C128"},
});

// Both formats describe a tensor by a `dtype` and a `shape`.
std::optional<TensorType> described_type(const Json& description, std::string_view Spellings::* language) {
  const auto* const row = std::ranges::find(k_spellings, description["dtype"].text(), language);
  if (row == k_spellings.end()) {
    return std::nullopt;
  }
  std::string text;
  for (const Json& size : description["shape"].items()) {
    text += fmt::format("{}x", trim(size.dump()));
  }
  const auto type = parse_tensor_type(text.append(row->iree));
  return type ? std::optional(*type) : std::nullopt;
}

Failed damaged_archive(const fs::path& file) {
  if (read_start(file, 32).value_or("").starts_with("version https://git-lfs")) {
    return bad_input("{} is a Git LFS pointer, not the data; run `git lfs pull`", display_path(file));
  }
  return bad_input("{} is truncated, or is no {} file; copy or save it again", display_path(file),
                   ending_of(file));
}

bool lies_within(std::uint64_t start, std::uint64_t size, std::uint64_t whole) {
  return start <= whole && size <= whole - start;
}

Result<std::string> read_index(const fs::path& file, std::uint64_t start, std::uint64_t size) {
  if (size > k_largest_index || !lies_within(start, size, size_of(file))) {
    return damaged_archive(file);
  }
  return read_range(file, start, size);
}

// The file holds the header's size in 8 bytes, the JSON header, and then the data.
Result<std::vector<ArchivedTensor>> list_safetensors(const fs::path& file) {
  const auto header_size = load<std::uint64_t>(TRY(read_index(file, 0, 8)), 0);
  const Result<Json> header = parse_json(TRY(read_index(file, 8, header_size)));
  if (!header) {
    return damaged_archive(file);
  }
  std::vector<ArchivedTensor> entries;
  for (const auto& [name, description] : header->members()) {
    if (name == "__metadata__") {
      continue;
    }
    const Json::Array& offsets = description["data_offsets"].items();
    const auto* const begin = offsets.size() == 2 ? offsets[0].get_if<std::int64_t>() : nullptr;
    const auto* const end = offsets.size() == 2 ? offsets[1].get_if<std::int64_t>() : nullptr;
    if (begin == nullptr || end == nullptr || *begin < 0 || *end < *begin) {
      return damaged_archive(file);
    }
    entries.push_back({name, described_type(description, &Spellings::safetensors),
                       8 + header_size + static_cast<std::uint64_t>(*begin),
                       static_cast<std::uint64_t>(*end - *begin)});
  }
  return entries;
}

// The layout is that of IREE's parameter_archive.h, version 0. Its structs are packed.
namespace irpa {
constexpr std::size_t k_header_size = 88;
constexpr std::size_t k_next_header = 16;
constexpr std::size_t k_entry_count = 32;
constexpr std::size_t k_entries = 40; // this and the next two are an offset and a length
constexpr std::size_t k_texts = 56;
constexpr std::size_t k_storage = 72;

constexpr std::size_t k_entry_kind = 8;
constexpr std::size_t k_entry_name = 20;
constexpr std::size_t k_entry_metadata = 36;
constexpr std::size_t k_entry_body = 60;
constexpr std::size_t k_entry_alignment = 16;
constexpr std::uint32_t k_splat = 1;
constexpr std::uint32_t k_data = 2;
} // namespace irpa

// Nothing for an entry that was erased, or whose data is in another file.
std::optional<ArchivedTensor> irpa_entry(std::string_view entry, std::string_view texts,
                                         std::uint64_t storage) {
  const auto number = [&](std::size_t offset) { return load<std::uint64_t>(entry, offset); };
  const auto text = [&](std::size_t offset) { return slice(texts, number(offset), number(offset + 8)); };
  constexpr std::size_t k_longest_text = 4096;
  ArchivedTensor tensor{std::string(text(irpa::k_entry_name).substr(0, k_longest_text))};
  if (const auto metadata = split_once(text(irpa::k_entry_metadata).substr(0, k_longest_text), "PYTORCH:")) {
    tensor.type = described_type(parse_json(metadata->second).value_or(Json()), &Spellings::torch);
  }
  const auto kind = load<std::uint32_t>(entry, irpa::k_entry_kind);
  if (kind == irpa::k_data) {
    tensor.start = storage + number(irpa::k_entry_body);
    tensor.size = number(irpa::k_entry_body + 8);
    return tensor;
  }
  tensor.size = number(irpa::k_entry_body);
  tensor.pattern = slice(entry, irpa::k_entry_body + 8, load<std::uint8_t>(entry, irpa::k_entry_body + 24));
  return kind == irpa::k_splat && !tensor.pattern.empty() ? std::optional(tensor) : std::nullopt;
}

// A file may hold a chain of archives.
Result<std::vector<ArchivedTensor>> list_irpa(const fs::path& file) {
  constexpr int k_longest_chain = 1000;
  constexpr std::uint64_t k_most_entries = 100'000;
  std::uint64_t entries_left = k_most_entries;
  std::vector<ArchivedTensor> tensors;
  std::uint64_t base = 0;
  for (int link = 0; link < k_longest_chain; ++link) {
    const std::string header = TRY(read_index(file, base, irpa::k_header_size));
    if (!header.starts_with("IRPA") || load<std::uint16_t>(header, 4) != 0) {
      break;
    }
    const auto number = [&](std::size_t offset) { return load<std::uint64_t>(header, offset); };
    const std::string table =
      TRY(read_index(file, base + number(irpa::k_entries), number(irpa::k_entries + 8)));
    const std::string texts = TRY(read_index(file, base + number(irpa::k_texts), number(irpa::k_texts + 8)));
    if (number(irpa::k_entry_count) > entries_left) {
      return bad_input("{} has more than {} entries, which is the limit for a file of values",
                       display_path(file), k_most_entries);
    }
    entries_left -= number(irpa::k_entry_count);
    std::string_view rest = table;
    for (std::uint64_t i = 0; i < number(irpa::k_entry_count); ++i) {
      const auto size = load<std::uint64_t>(rest, 0);
      if (size < irpa::k_entry_body || size > rest.size()) {
        return damaged_archive(file);
      }
      if (auto tensor = irpa_entry(rest.substr(0, size), texts, base + number(irpa::k_storage))) {
        tensors.push_back(std::move(*tensor));
      }
      rest =
        slice(rest, (size + irpa::k_entry_alignment - 1) / irpa::k_entry_alignment * irpa::k_entry_alignment);
    }
    if (number(irpa::k_next_header) == 0) {
      return tensors;
    }
    if (!lies_within(base, number(irpa::k_next_header), size_of(file))) {
      break;
    }
    base += number(irpa::k_next_header);
  }
  return damaged_archive(file);
}

} // namespace

bool is_archive(const fs::path& file) {
  return ending_of(file) == ".irpa" || ending_of(file) == ".safetensors";
}

Result<std::vector<ArchivedTensor>> list_archive(const fs::path& file) {
  return ending_of(file) == ".irpa" ? list_irpa(file) : list_safetensors(file);
}

Result<Tensor> read_archived(const fs::path& file, const ArchivedTensor& entry, const TensorType& type) {
  if (entry.size != type.byte_count()) {
    return bad_input("{}: '{}' has {} bytes, but {} needs {}; correct the type or the file",
                     display_path(file), printable(entry.name), entry.size, to_string(type),
                     type.byte_count());
  }
  if (entry.pattern.empty()) {
    if (!lies_within(entry.start, entry.size, size_of(file))) {
      return damaged_archive(file);
    }
    return Tensor{type, TRY(read_range(file, entry.start, entry.size))};
  }
  Tensor tensor = Tensor::zeros(type);
  for (std::size_t i = 0; i < tensor.bytes.size(); ++i) {
    tensor.bytes[i] = entry.pattern[i % entry.pattern.size()];
  }
  return tensor;
}

} // namespace paceline
