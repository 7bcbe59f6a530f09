#include "tensor/value.hpp"

#include "base/random.hpp"
#include "base/text.hpp"
#include "tensor/archive.hpp"

#include <cmath>

namespace paceline {
namespace {

constexpr std::string_view k_separators = " \t\r\n,[]";

// The stored bits of a number. An integer must fit its width, as either signed or unsigned.
Result<std::uint64_t> parse_component(const ElementType& type, std::string_view word) {
  if (type.is_float()) {
    if (const auto value = parse_number<double>(word)) {
      return encode_float(type, *value);
    }
  } else {
    const unsigned width = type.numbers == Numbers::boolean ? 1 : type.bits;
    const std::uint64_t mask = ~std::uint64_t{0} >> (64 - width);
    if (const auto value = parse_number<std::uint64_t>(word); value && *value <= mask) {
      return *value;
    }
    const auto value = parse_number<std::int64_t>(word);
    const std::uint64_t bits = static_cast<std::uint64_t>(value.value_or(0)) & mask;
    if (value && type.numbers != Numbers::unsigned_integer && decode_signed(type, bits) == *value) {
      return bits;
    }
  }
  return bad_input("'{}' is not a value of type {}", shorten(word, 30), type.name);
}

Result<std::vector<std::uint64_t>> parse_components(const TensorType& type, std::string_view elements) {
  std::vector<std::uint64_t> components;
  for (const std::string_view word : split_words(elements, k_separators)) {
    components.push_back(TRY(parse_component(type.element, word)));
  }
  if (components.size() > 1 && components.size() != type.component_count()) {
    return bad_input("{} needs {} values, or one to fill it, but has {}", to_string(type),
                     type.component_count(), components.size());
  }
  return components;
}

Result<std::pair<std::string_view, std::string_view>> split_range(const ElementType& type,
                                                                  std::string_view range) {
  if (range.empty() && !type.is_float()) {
    return bad_input("random integers need a range, since a wild index can crash the model; write it like "
                     "{}=random:0..{}",
                     type.name, type.numbers == Numbers::boolean ? 1 : 7);
  }
  const auto ends = split_once(range.empty() ? "-1..1" : range, "..");
  if (!ends) {
    return bad_input("'{}' is not a range; write it like random:0..99", shorten(range, 30));
  }
  return std::pair(trim(ends->first), trim(ends->second));
}

Failed empty_range(std::string_view range) {
  return bad_input("the range {} is empty or unbounded; write it as LOW..HIGH", shorten(range, 60));
}

Result<> fill_floats(Tensor& tensor, std::string_view range, Random& random) {
  const ElementType& type = tensor.type.element;
  const auto [low_text, high_text] = TRY(split_range(type, range));
  const double low = parse_number<double>(low_text).value_or(NAN);
  const double high = parse_number<double>(high_text).value_or(NAN);
  if (!std::isfinite(high - low) || low >= high) {
    return empty_range(range);
  }
  for (std::uint64_t i = 0, count = tensor.type.component_count(); i < count; ++i) {
    const std::uint64_t bits = encode_float(type, std::fma(random.unit(), high - low, low));
    // Rounding to a narrow type can give `high`, which the range excludes, so `low` is used instead.
    tensor.set_component(i, decode_float(type, bits) < high ? bits : encode_float(type, low));
  }
  return {};
}

Result<> fill_integers(Tensor& tensor, std::string_view range, Random& random) {
  const ElementType& type = tensor.type.element;
  const auto [low_text, high_text] = TRY(split_range(type, range));
  TRY(parse_component(type, low_text));
  TRY(parse_component(type, high_text));
  const auto low = parse_number<std::int64_t>(low_text);
  const auto high = parse_number<std::int64_t>(high_text);
  if (!low || !high || *low > *high) {
    return empty_range(range);
  }
  const auto first = static_cast<std::uint64_t>(*low);
  const std::uint64_t choices = static_cast<std::uint64_t>(*high) - first + 1; // 0 stands for all 2^64
  for (std::uint64_t i = 0, count = tensor.type.component_count(); i < count; ++i) {
    tensor.set_component(i, first + (choices == 0 ? random.next() : random.next() % choices));
  }
  return {};
}

Value with_file(Value value, std::string_view text) {
  const auto named = split_once(text, "::");
  const bool names_entry = named && is_archive(named->first);
  value.body = names_entry ? named->first : text;
  value.entry = names_entry ? named->second : "";
  return value;
}

Result<Value> parse_typed_value(std::string_view text) {
  Value value{.storage = text.starts_with('&')};
  text.remove_prefix(value.storage ? 1 : 0);
  const auto parts = split_once(text, "=").value_or(std::pair(text, ""));
  value.type = TRY(parse_tensor_type(parts.first));
  if (!value.type.is_static()) {
    return bad_input("'{}' leaves a size open; put a number in place of each ?", parts.first);
  }
  const std::string_view body = trim(parts.second);
  if (body.starts_with('@')) {
    value.form = ValueForm::raw_file;
    value = with_file(value, body.substr(1));
  } else if (body == "random" || body.starts_with("random:")) {
    value.form = ValueForm::random;
    value.body = body == "random" ? "" : trim(body.substr(body.find(':') + 1));
    TRY(random_tensor({{0}, value.type.element}, value.body, 0));
  } else {
    value.body = body;
    TRY(parse_components(value.type, body));
  }
  return value;
}

Result<Value> parse_whole_value(std::string_view text) {
  if (text == "(ignored)" || text == "(null)") {
    return Value{.form = text == "(null)" ? ValueForm::null : ValueForm::ignored};
  }
  if (parse_number<double>(text)) {
    return Value{.form = ValueForm::scalar, .body = std::string(text)};
  }
  for (const auto& [mark, form] :
       {std::pair('@', ValueForm::npy_first), {'+', ValueForm::npy_next}, {'*', ValueForm::npy_rest}}) {
    if (text.starts_with(mark)) {
      return with_file({.form = form}, text.substr(1));
    }
  }
  if ((ending_of(text) == ".npy" || is_archive(text.substr(0, text.find("::")))) && !contains(text, "=")) {
    return bad_input("a file needs an @ in front; write @{}", text);
  }
  return parse_typed_value(text);
}

std::string whole_value_text(const Value& value) {
  const std::string type = (value.storage ? "&" : "") + to_string(value.type);
  const std::string file = value.entry.empty() ? value.body : fmt::format("{}::{}", value.body, value.entry);
  switch (value.form) {
  case ValueForm::literal:
    return value.body.empty() ? type : fmt::format("{}={}", type, value.body);
  case ValueForm::random:
    return fmt::format("{}=random{}{}", type, value.body.empty() ? "" : ":", value.body);
  case ValueForm::raw_file:
    return fmt::format("{}=@{}", type, file);
  case ValueForm::npy_first:
    return "@" + file;
  case ValueForm::npy_next:
    return "+" + file;
  case ValueForm::npy_rest:
    return "*" + file;
  case ValueForm::null:
    return "(null)";
  case ValueForm::ignored:
    return "(ignored)";
  case ValueForm::scalar:
    break;
  }
  return value.body;
}

} // namespace

Result<Value> parse_value(std::string_view text) {
  text = trim(text);
  if (!text.starts_with('[')) {
    return parse_whole_value(text);
  }
  const auto parts = split_once(text, "=");
  if (!parts) {
    return bad_input("a slice needs a value after it, as in [0, :16]=@rows.npy");
  }
  Slice slice = TRY(parse_slice(trim(parts->first)));
  Value value = TRY(parse_whole_value(trim(parts->second)));
  value.slice = std::move(slice);
  return value;
}

std::string to_string(const Value& value) {
  return (value.slice.empty() ? "" : to_string(value.slice) + "=") + whole_value_text(value);
}

std::vector<Value> with_slices_ignored(std::vector<Value> expected) {
  std::ranges::replace_if(
    expected, [](const Value& value) { return !value.slice.empty(); }, Value{ValueForm::ignored});
  return expected;
}

Result<Tensor> literal_tensor(const TensorType& type, std::string_view elements) {
  const auto components = TRY(parse_components(type, elements));
  Tensor tensor = Tensor::zeros(type);
  for (std::uint64_t i = 0, count = components.empty() ? 0 : type.component_count(); i < count; ++i) {
    tensor.set_component(i, components[components.size() == 1 ? 0 : i]);
  }
  return tensor;
}

Result<Tensor> random_tensor(const TensorType& type, std::string_view range, std::uint64_t seed) {
  Random random(seed);
  Tensor tensor = Tensor::zeros(type);
  TRY(type.element.is_float() ? fill_floats(tensor, range, random) : fill_integers(tensor, range, random));
  return tensor;
}

} // namespace paceline
