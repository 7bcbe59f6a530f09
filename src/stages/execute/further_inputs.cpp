#include "stages/execute/further_inputs.hpp"

#include "base/text.hpp"

#include <algorithm>

namespace paceline {

bool has_integers(const std::vector<Value>& inputs) {
  return std::ranges::any_of(inputs, [](const Value& input) {
    return input.form == ValueForm::scalar ? !contains(input.body, ".")
                                           : input.form == ValueForm::literal && !input.storage;
  });
}

std::vector<Value> with_other_integers(std::vector<Value> inputs, OtherIntegers integers) {
  const bool are_bits = integers == OtherIntegers::zeros_and_ones;
  for (std::size_t position = 0; Value & input : inputs) {
    const std::size_t number = are_bits ? 1 : 2 + (position++ % 2);
    if (input.form == ValueForm::scalar) {
      input.body = fmt::format("{}{}", number, contains(input.body, ".") ? ".5" : "");
    } else if (input.form == ValueForm::literal && !input.storage) {
      const bool is_boolean = input.type.element.numbers == Numbers::boolean;
      input = {ValueForm::random, input.type, are_bits || is_boolean ? "0..1" : "1..3"};
    }
  }
  return inputs;
}

std::vector<Value> with_positive_floats(std::vector<Value> inputs) {
  for (Value& input : inputs) {
    if (input.form == ValueForm::random && input.type.element.is_float()) {
      input.body = "0.5..4";
    }
  }
  return inputs;
}

} // namespace paceline
