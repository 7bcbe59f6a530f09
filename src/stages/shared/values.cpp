#include "stages/shared/values.hpp"

#include "base/hash.hpp"
#include "tensor/archive.hpp"
#include "tensor/npy.hpp"

namespace paceline {
namespace {

Result<Value> stored_value(Store& store, const Strings& recipe, const TensorType& type,
                           const std::function<Result<Tensor>()>& make) {
  constexpr const char* k_file_name = "data.bin";
  const std::string key = Hasher().field("value 1").field(to_string(type)).fields(recipe).finish();
  const Entry entry =
    TRY(store.find_or_make(Section::inputs, key, [&](const fs::path& folder) -> Result<Json> {
      TRY(write_file(folder / k_file_name, TRY(make()).bytes));
      return Json();
    }));
  return Value{ValueForm::raw_file, type, (entry.folder / k_file_name).string()};
}

// For booleans, complex numbers and narrow types, some releases accept only hex digits.
bool tools_read_literals_of(const ElementType& type) {
  return type.numbers != Numbers::boolean && type.numbers != Numbers::complex &&
         type.bits >= (type.is_float() ? 16 : 8);
}

bool is_long_literal(const Value& value) {
  constexpr std::size_t k_longest_literal = 4096; // ssh takes all the arguments as one, of at most 128 kB
  return value.form == ValueForm::literal && value.body.size() > k_longest_literal;
}

Result<Value> stored_literal(Store& store, const Value& value) {
  Value stored = TRY(stored_value(store, {"literal", value.body}, value.type,
                                  [&] { return literal_tensor(value.type, value.body); }));
  stored.storage = value.storage;
  return stored;
}

Result<Value> settle_array(Store& store, const fs::path& file, const NpyArray& array,
                           const std::optional<TensorType>& declared) {
  TensorType type = array.type;
  if (array.is_untyped) {
    if (!declared || declared->element.bits > 8) {
      return bad_input("{0} does not say what its 1-byte elements are; put the type in front, as in {1}=@{0}",
                       display_path(file), replace_all(to_string(type), "ui8", "f8E4M3FN"));
    }
    type.element = declared->element;
  } else if (array.start == 0 && !array.big_endian && !array.fortran_order && file.extension() == ".npy" &&
             !type.element.npy_code.empty()) {
    return Value{ValueForm::npy_first, type, file.string()};
  }
  return stored_value(store, {TRY(store.digest(file)), std::to_string(array.start)}, type,
                      [&]() -> Result<Tensor> {
                        Tensor saved = TRY(read_npy(file, array));
                        if (!array.is_untyped) {
                          return saved;
                        }
                        Tensor tensor = Tensor::zeros(type);
                        for (std::uint64_t i = 0; i < type.element_count(); ++i) {
                          tensor.set_component(i, saved.component(i));
                        }
                        return tensor;
                      });
}

// A type in front of a .npy file is needed only where the file cannot tell it.
Result<Value> settle_typed_file(Store& store, const Value& value) {
  if (size_of(value.body) != value.type.byte_count() && is_npy(value.body)) {
    const NpyArray array = TRY(inspect_npy(value.body));
    if (array.is_untyped ? array.type.shape == value.type.shape : array.type == value.type) {
      Value settled = TRY(settle_array(store, value.body, array, value.type));
      if (settled.form == ValueForm::raw_file) {
        settled.storage = value.storage;
        return settled;
      }
    }
  }
  TRY(check_raw(value.body, value.type));
  return value;
}

Result<std::vector<ArchivedTensor>> entries_meant_by(const Value& value) {
  std::vector<ArchivedTensor> entries = TRY(list_archive(value.body));
  Strings names(entries.size());
  std::ranges::transform(entries, names.begin(),
                         [](const ArchivedTensor& entry) { return printable(entry.name); });
  if (!value.entry.empty()) {
    const auto found = std::ranges::find(entries, value.entry, &ArchivedTensor::name);
    if (found == entries.end()) {
      return bad_input("{} has no tensor named '{}'{}", display_path(value.body), value.entry,
                       shorten(suggest(value.entry, names), 300));
    }
    return std::vector{*found};
  }
  if (entries.empty()) {
    return bad_input("{} holds no tensor", display_path(value.body));
  }
  if (entries.size() > 1 && value.form != ValueForm::npy_rest) {
    return bad_input("{0} holds {1} tensors ({2}); name one, as in @{0}::{3}", display_path(value.body),
                     entries.size(), shorten(join(names, ", "), 200), names.front());
  }
  return entries;
}

Result<Value> settle_entry(Store& store, const Value& value, const ArchivedTensor& entry,
                           const std::optional<TensorType>& declared) {
  std::optional<TensorType> type = entry.type;
  if (value.has_type()) {
    if (type && (type->shape != value.type.shape || !same_storage(type->element, value.type.element))) {
      return bad_input("{}: '{}' is {}, not {}; leave the type out", display_path(value.body),
                       printable(entry.name), to_string(*type), to_string(value.type));
    }
    type = value.type;
  } else if (!type && declared && declared->is_static()) {
    type = declared;
  }
  if (!type) {
    return bad_input("{0} gives no type for '{1}' that IREE has; put one in front, as in 2x3xf32=@{0}::{1}",
                     display_path(value.body), printable(entry.name));
  }
  Value stored = TRY(stored_value(store, {TRY(store.digest(value.body)), "entry", entry.name}, *type,
                                  [&] { return read_archived(value.body, entry, *type); }));
  stored.storage = value.storage;
  return stored;
}

} // namespace

Result<std::vector<Value>> settle_values(Store& store, const std::vector<Value>& values,
                                         const std::vector<std::optional<TensorType>>& declared,
                                         std::uint64_t first_seed) {
  std::vector<Value> settled;
  const auto declared_next = [&] {
    return settled.size() < declared.size() ? declared[settled.size()] : std::nullopt;
  };
  std::map<std::string, std::uint64_t> read_up_to; // by .npy file
  for (const Value& value : values) {
    if (value.form == ValueForm::random) {
      const std::uint64_t seed = first_seed + settled.size();
      settled.push_back(TRY(stored_value(store, {"random", value.body, std::to_string(seed)}, value.type,
                                         [&] { return random_tensor(value.type, value.body, seed); })));
      settled.back().storage = value.storage;
    } else if (is_long_literal(value) || (value.form == ValueForm::literal && !value.storage &&
                                          !tools_read_literals_of(value.type.element))) {
      settled.push_back(TRY(stored_literal(store, value)));
    } else if (value.names_file() && is_archive(value.body)) {
      for (const ArchivedTensor& entry : TRY(entries_meant_by(value))) {
        settled.push_back(TRY(settle_entry(store, value, entry, declared_next())));
      }
    } else if (value.form == ValueForm::raw_file) {
      settled.push_back(TRY(settle_typed_file(store, value)));
    } else if (value.names_file()) {
      std::uint64_t& position = read_up_to[value.body];
      position = value.form == ValueForm::npy_first ? 0 : position;
      for (bool more = true; more;
           more = value.form == ValueForm::npy_rest && position < size_of(value.body)) {
        const NpyArray array = TRY(inspect_npy(value.body, position));
        settled.push_back(TRY(settle_array(store, value.body, array, declared_next())));
        position = array.end();
      }
    } else {
      settled.push_back(value);
    }
  }
  return settled;
}

Result<std::vector<Value>> settle_expected(Store& store, const std::vector<Value>& values) {
  std::vector<Value> settled = TRY(settle_values(store, values));
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!values[i].slice.empty()) {
      if (settled.size() != values.size()) {
        return bad_input("a slice cannot be used together with *FILE; name each expected value");
      }
      settled[i].slice = values[i].slice;
    }
  }
  return settled;
}

Result<Value> settle_tensor(Store& store, const Tensor& tensor) {
  constexpr std::uint64_t k_few = 8;
  const ElementType& element = tensor.type.element;
  if (element.is_float() || !tools_read_literals_of(element) || tensor.type.element_count() > k_few) {
    return stored_value(store, {"tensor", hash_text(tensor.bytes)}, tensor.type,
                        [&]() -> Result<Tensor> { return tensor; });
  }
  Strings numbers;
  for (std::uint64_t i = 0; i < tensor.type.element_count(); ++i) {
    numbers.push_back(format_component(element, tensor.component(i)));
  }
  return Value{ValueForm::literal, tensor.type, join(numbers, " ")};
}

Result<std::vector<Value>> shorten_literals(Store& store, std::vector<Value> values) {
  for (Value& value : values) {
    if (is_long_literal(value)) {
      value = TRY(stored_literal(store, value));
    }
  }
  return values;
}

bool is_tensor(const Value& settled) {
  return !settled.type.element.name.empty() && !settled.storage;
}

Result<Tensor> load_value(const Value& value, const ElementType& scalar_type) {
  if (value.form == ValueForm::npy_first) {
    return read_npy(value.body);
  }
  if (value.form == ValueForm::raw_file) {
    return read_raw(value.body, value.type);
  }
  return literal_tensor(value.form == ValueForm::scalar ? TensorType{{}, scalar_type} : value.type,
                        value.body);
}

} // namespace paceline
