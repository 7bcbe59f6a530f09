#include "stages/shared/values.hpp"

#include "base/hash.hpp"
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

// For the other types, some releases take only hex digits.
bool tools_read_literals_of(const ElementType& type) {
  return type.numbers != Numbers::boolean && type.numbers != Numbers::complex &&
         type.bits >= (type.is_float() ? 16 : 8);
}

Result<Value> settle_array(Store& store, const fs::path& file, const NpyArray& array) {
  if (array.start == 0 && !array.big_endian && !array.fortran_order && file.extension() == ".npy") {
    return Value{ValueForm::npy_first, array.type, file.string()};
  }
  return stored_value(store, {TRY(store.digest(file)), std::to_string(array.start)}, array.type,
                      [&] { return read_npy(file, array); });
}

} // namespace

Result<std::vector<Value>> settle_values(Store& store, const std::vector<Value>& values) {
  std::vector<Value> settled;
  std::map<std::string, std::uint64_t> read_up_to; // by .npy file
  for (const Value& value : values) {
    if (value.form == ValueForm::random) {
      const std::uint64_t seed = settled.size();
      settled.push_back(TRY(stored_value(store, {"random", value.body, std::to_string(seed)}, value.type,
                                         [&] { return random_tensor(value.type, value.body, seed); })));
      settled.back().storage = value.storage;
    } else if (value.form == ValueForm::literal && !value.storage &&
               !tools_read_literals_of(value.type.element)) {
      settled.push_back(TRY(stored_value(store, {"literal", value.body}, value.type,
                                         [&] { return literal_tensor(value.type, value.body); })));
    } else if (value.form == ValueForm::raw_file) {
      TRY(check_raw(value.body, value.type));
      settled.push_back(value);
    } else if (value.names_file()) {
      std::uint64_t& position = read_up_to[value.body];
      position = value.form == ValueForm::npy_first ? 0 : position;
      for (bool more = true; more;
           more = value.form == ValueForm::npy_rest && position < size_of(value.body)) {
        const NpyArray array = TRY(inspect_npy(value.body, position));
        settled.push_back(TRY(settle_array(store, value.body, array)));
        position = array.end();
      }
    } else {
      settled.push_back(value);
    }
  }
  return settled;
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
