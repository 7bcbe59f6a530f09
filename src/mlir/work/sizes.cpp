#include "mlir/work/sizes.hpp"

#include "mlir/work/affine.hpp"

namespace paceline::ir {
namespace {

constexpr unsigned k_word = 64;

// The sizes, and then the element type.
std::vector<std::string_view> parts_of(std::string_view type) {
  if (!type.starts_with("tensor<")) {
    return {type};
  }
  std::vector<std::string_view> parts;
  std::string_view rest = type.substr(type.find('<') + 1);
  while (rest.find_first_of("0123456789?") == 0 && contains(rest, "x")) {
    parts.push_back(rest.substr(0, rest.find('x')));
    rest.remove_prefix(parts.back().size() + 1);
  }
  parts.push_back(rest.substr(0, rest.find_first_of(",>")));
  return parts;
}

// As in "3 : index".
Integer number_in(std::string_view attribute) {
  const std::string_view text = attribute.substr(0, attribute.find(' '));
  if (text == "true" || text == "false") {
    return text == "true" ? 1 : 0;
  }
  const auto number = parse_number<std::int64_t>(text);
  return number ? Integer(static_cast<std::uint64_t>(*number)) : std::nullopt;
}

// The predicates of arith.cmpi are numbered eq, ne, slt, sle, sgt, sge, and then the same four unsigned.
bool holds(std::uint64_t predicate, std::strong_ordering signed_order, std::strong_ordering unsigned_order) {
  constexpr std::uint64_t k_first_unsigned = 6;
  const std::strong_ordering order = predicate < k_first_unsigned ? signed_order : unsigned_order;
  if (predicate < 2) {
    return std::is_eq(order) == (predicate == 0);
  }
  return std::array{std::is_lt(order), std::is_lteq(order), std::is_gt(order),
                    std::is_gteq(order)}[(predicate - 2) % 4];
}

// Evaluates the operations that are unsigned or independent of sign.
Integer combine_bits(std::string_view name, std::uint64_t a, std::uint64_t b) {
  const Integer ceiling = b == 0 ? Integer() : (a / b) + (a % b == 0 ? 0 : 1);
  const std::map<std::string_view, Integer> results{
    {"arith.addi", a + b},
    {"arith.subi", a - b},
    {"arith.muli", a * b},
    {"arith.andi", a & b},
    {"arith.ori", a | b},
    {"arith.xori", a ^ b},
    {"arith.minui", std::min(a, b)},
    {"arith.maxui", std::max(a, b)},
    {"arith.shli", b < k_word ? a << b : Integer()},
    {"arith.shrui", b < k_word ? a >> b : Integer()},
    {"arith.divui", b == 0 ? Integer() : a / b},
    {"arith.remui", b == 0 ? Integer() : a % b},
    {"arith.ceildivui", ceiling},
    {"util.align", ceiling ? *ceiling * b : Integer()},
  };
  return results.contains(name) ? results.at(name) : std::nullopt;
}

// Sizes are never negative, so signed division is evaluated only for non-negative operands.
Integer combine_signed(std::string_view name, std::int64_t a, std::int64_t b) {
  if (name == "arith.minsi" || name == "arith.maxsi") {
    return static_cast<std::uint64_t>(name == "arith.minsi" ? std::min(a, b) : std::max(a, b));
  }
  const std::string as_unsigned = replace_all(replace_all(name, "floor", ""), "si", "ui");
  return a < 0 || b < 0
           ? std::nullopt
           : combine_bits(as_unsigned, static_cast<std::uint64_t>(a), static_cast<std::uint64_t>(b));
}

bool is_one_of(std::string_view name, std::string_view names) {
  return has(split_words(names), name);
}

// Each operand is given twice: as its bits, and as a signed number.
Integer result_of(const Operation& op, const std::vector<std::uint64_t>& bits,
                  const std::vector<std::int64_t>& numbers) {
  if (op.name == "affine.apply") {
    const auto result = apply_map(attribute(op, "map"), numbers);
    return result ? Integer(static_cast<std::uint64_t>(*result)) : std::nullopt;
  }
  if (bits.size() == 1 && is_one_of(op.name, "arith.index_cast arith.extsi")) {
    return static_cast<std::uint64_t>(numbers[0]);
  }
  if (bits.size() == 1 && is_one_of(op.name, "arith.index_castui arith.extui arith.trunci")) {
    return bits[0];
  }
  if (bits.size() == 3 && op.name == "arith.select") {
    return bits[0] != 0 ? bits[1] : bits[2];
  }
  if (bits.size() != 2) {
    return std::nullopt;
  }
  if (const Integer predicate = number_in(attribute(op, "predicate")); predicate && op.name == "arith.cmpi") {
    return holds(*predicate, numbers[0] <=> numbers[1], bits[0] <=> bits[1]) ? 1 : 0;
  }
  return op.name.ends_with("si") ? combine_signed(op.name, numbers[0], numbers[1])
                                 : combine_bits(op.name, bits[0], bits[1]);
}

} // namespace

unsigned element_bits(std::string_view type) {
  const std::string_view element = parts_of(type).back();
  const std::string_view digits =
    element.substr(std::min(element.find_first_of("123456789"), element.size()));
  const auto bits = parse_number<unsigned>(digits.substr(0, digits.find_first_not_of("0123456789")));
  return bits.value_or(k_word) * (element.starts_with("complex") ? 2 : 1);
}

std::span<const Value> operand_group(const Operation& op, std::size_t group) {
  const std::string text = attribute(op, "operandSegmentSizes"); // array<i32: 1, 0, 2>
  const std::vector<std::string_view> words = split_words(text, ":, >");
  std::span<const Value> rest = op.operands;
  for (std::size_t i = 1; i < words.size(); ++i) {
    const std::size_t size = std::min(parse_number<std::size_t>(words[i]).value_or(0), rest.size());
    if (i == group + 1) {
      return rest.first(size);
    }
    rest = rest.subspan(size);
  }
  return {};
}

Integer Sizes::integer(const Value& value) const {
  return m_integers.contains(value.name) ? m_integers.at(value.name) : std::nullopt;
}

std::optional<std::int64_t> Sizes::signed_integer(const Value& value) const {
  const Integer bits = integer(value);
  const std::uint64_t sign = std::uint64_t{1} << (std::clamp(element_bits(value.type), 1U, k_word) - 1);
  return bits ? std::optional(static_cast<std::int64_t>((*bits ^ sign) - sign)) : std::nullopt;
}

void Sizes::set_integer(const Value& value, Integer bits) {
  const unsigned width = element_bits(value.type);
  m_integers[value.name] = bits && width < k_word ? *bits & ((std::uint64_t{1} << width) - 1) : bits;
}

Shape Sizes::shape(const Value& value) const {
  Shape declared = shape_with(value.type, {});
  const auto found = m_shapes.find(value.name);
  // The type of a buffer view says nothing.
  const bool is_open = has(declared, std::nullopt) || value.type == "!hal.buffer_view";
  return is_open && found != m_shapes.end() ? found->second : declared;
}

Shape Sizes::shape_with(std::string_view type, std::span<const Value> sizes) const {
  const std::vector<std::string_view> parts = parts_of(type);
  const bool has_all = std::ranges::count(parts, "?") == std::ssize(sizes);
  Shape shape;
  auto next = sizes.begin();
  for (const std::string_view size : std::span(parts).first(parts.size() - 1)) {
    shape.push_back(size == "?" && has_all ? integer(*next++) : parse_number<std::uint64_t>(size));
  }
  return shape;
}

Integer Sizes::compute(const Operation& op) const {
  const std::vector<Value>& operands = op.operands;
  if (op.name == "arith.constant") {
    return number_in(attribute(op, "value"));
  }
  if (!operands.empty() && (op.name == "hal.buffer_view.dim" || op.name == "tensor.dim")) {
    const Shape sizes = shape(operands.front());
    const Integer axis = operands.size() > 1 ? integer(operands[1]) : number_in(attribute(op, "index"));
    return axis && *axis < sizes.size() ? sizes[*axis] : std::nullopt;
  }
  std::vector<std::uint64_t> bits;
  std::vector<std::int64_t> numbers;
  for (const Value& operand : operands) {
    if (!integer(operand)) {
      return std::nullopt;
    }
    bits.push_back(integer(operand).value_or(0));
    numbers.push_back(signed_integer(operand).value_or(0));
  }
  return result_of(op, bits, numbers);
}

void Sizes::follow_tensors(const Operation& op) {
  const Value& result = op.results.front();
  const std::span<const Value> operands = op.operands;
  if (op.name.ends_with("dispatch.tensor.load")) {
    set_shape(result, shape_with(result.type, operand_group(op, 3)));
  } else if (op.name == "tensor.extract_slice") {
    set_shape(result, shape_with(result.type, operand_group(op, 2)));
  } else if (op.name == "tensor.empty") {
    set_shape(result, shape_with(result.type, operands));
  } else if (operands.empty()) {
    return;
  } else if (op.name == "tensor.expand_shape") {
    set_shape(result, shape_with(result.type, operands.subspan(1)));
  } else if (op.name == "tensor.cast" || op.name.ends_with("set_encoding")) {
    set_shape(result, shape(operands.front()));
  } else if (op.name.ends_with("pack") && operands.size() > 1) {
    set_shape(result, shape(operands[1]));
  } else if (contains(op.name, "linalg") && operands.size() >= op.results.size()) {
    // The last operands are where the results go.
    for (std::size_t i = 0; i < op.results.size(); ++i) {
      set_shape(op.results[i], shape(operands.last(op.results.size())[i]));
    }
  }
}

void Sizes::follow(const Operation& op) {
  for (const Value& result : op.results) { // sibling regions reuse SSA names
    m_integers.erase(result.name);
    m_shapes.erase(result.name);
  }
  if (op.name == "util.assume.int" || op.name.ends_with("dispatch.workload.ordinal")) {
    for (std::size_t i = 0; i < std::min(op.results.size(), op.operands.size()); ++i) {
      set_integer(op.results[i], integer(op.operands[i]));
    }
  } else if (!op.results.empty() && op.results.front().type.starts_with("tensor<")) {
    follow_tensors(op);
  } else if (op.results.size() == 1 && op.results.front().type.starts_with('i')) {
    set_integer(op.results.front(), compute(op));
  }
}

} // namespace paceline::ir
