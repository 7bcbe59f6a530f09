#include "stages/prepare/repetitions.hpp"

#include "stages/shared/values.hpp"

namespace paceline {
namespace {

ElementType widest_integer() {
  return element_type_named("i64").value_or(ElementType());
}

Result<std::vector<Value>> unstacked(const Value& settled, std::uint64_t repeat, Store& store) {
  const TensorType& type = settled.type;
  if (type.shape.empty() || std::cmp_not_equal(type.shape.front(), repeat)) {
    return bad_input("`each` needs a tensor whose first size is the repeat count, {}, but it is {}", repeat,
                     type.element.name.empty() ? to_string(settled) : to_string(type));
  }
  const Tensor stack = TRY(load_value(settled, type.element));
  std::vector<Value> values;
  for (std::int64_t turn = 0; turn < type.shape.front(); ++turn) {
    values.push_back(TRY(settle_tensor(store, TRY(part_of(stack, {{.start = turn, .is_index = true}})))));
    values.back().slice = settled.slice;
  }
  return values;
}

// The sums are parsed back as a literal, which rejects any that overflow the element type.
Result<std::vector<Value>> stepped(const Value& settled, std::int64_t step, std::uint64_t repeat,
                                   Store& store) {
  const bool is_bare = settled.form == ValueForm::scalar;
  const Result<Tensor> first = load_value(settled, widest_integer());
  if (!first || first->type.element.is_float() || first->type.element.name.empty() || settled.storage) {
    return bad_input("`from` needs integers; for other values, use `each`");
  }
  const ElementType& element = first->type.element;
  std::vector<Value> values;
  for (std::uint64_t turn = 0; turn < repeat; ++turn) {
    Strings numbers;
    for (std::uint64_t i = 0; i < first->type.component_count(); ++i) {
      const std::uint64_t bits = first->component(i);
      const std::int64_t start = element.numbers == Numbers::unsigned_integer
                                   ? static_cast<std::int64_t>(bits)
                                   : decode_signed(element, bits);
      std::int64_t number = 0;
      if (__builtin_mul_overflow(turn, step, &number) || __builtin_add_overflow(start, number, &number)) {
        return bad_input("its `step` leads beyond the largest integer");
      }
      numbers.push_back(std::to_string(number));
    }
    const std::string body = join(numbers, " ");
    values.push_back(is_bare ? Value{.form = ValueForm::scalar, .body = body}
                             : TRY(settle_tensor(store, TRY(literal_tensor(first->type, body)))));
  }
  return values;
}

std::vector<Value> values_of(const std::vector<CallValue>& given) {
  std::vector<Value> values;
  values.reserve(given.size());
  for (const CallValue& one : given) {
    values.push_back(one.buffer.empty() ? one.value : Value{ValueForm::null});
  }
  return values;
}

Result<std::vector<Value>> varied(const CallValue& given, const Value& settled, std::uint64_t repeat,
                                  Store& store) {
  switch (given.variation) {
  case Variation::stacked:
    return unstacked(settled, repeat, store);
  case Variation::stepped:
    return stepped(settled, given.step, repeat, store);
  case Variation::none:
    break;
  }
  return std::vector{settled};
}

} // namespace

Result<ValuesByRepetition> inputs_by_repetition(const SequenceCall& call, const std::vector<Argument>& slots,
                                                std::uint64_t first_seed, Store& store) {
  const std::vector<Value> settled =
    TRY(settle_values(store, values_of(call.inputs), declared_types(slots), first_seed));
  ValuesByRepetition inputs;
  for (std::size_t i = 0; i < call.inputs.size(); ++i) {
    inputs.push_back(
      TRY(at(fmt::format("input {}", i + 1), varied(call.inputs[i], settled[i], call.repeat, store))));
  }
  return inputs;
}

Result<ValuesByRepetition> expected_by_repetition(const SequenceCall& call, std::size_t result_count,
                                                  Store& store) {
  const std::vector<Value> settled = TRY(settle_expected(store, values_of(call.expected)));
  ValuesByRepetition expected(result_count);
  for (std::size_t i = 0; i < result_count; ++i) {
    if (i < settled.size()) {
      expected[i] = TRY(at(fmt::format("the expected result {}", i + 1),
                           varied(call.expected[i], settled[i], call.repeat, store)));
    }
    // A single expected value applies to the last repetition.
    expected[i].insert(expected[i].begin(), call.repeat - expected[i].size(), Value{ValueForm::ignored});
  }
  return expected;
}

} // namespace paceline
