#pragma once

// Several calls in one process, which are checked and timed as a whole.

#include "base/text.hpp"
#include "tensor/value.hpp"

namespace paceline {

// How a value changes from one repetition of a call to the next.
enum class Variation : std::uint8_t {
  none,    // an input stays the same, and an expected value is that of the last repetition
  stacked, // its first axis counts the repetitions
  stepped, // its integers grow by `step`
};

constexpr auto enum_names(Variation /*tag*/) {
  return std::array{"none", "stacked", "stepped"};
}

// An input or an expected result of a call.
struct CallValue {
  std::string buffer; // if set, the named buffer is used instead of `value`
  Value value;
  Variation variation = Variation::none;
  std::int64_t step = 0;
};

struct SequenceCall {
  std::string function;
  std::uint64_t repeat = 1;
  std::vector<CallValue> inputs;
  Strings results; // the buffer that stores each result, or "" to ignore it
  std::vector<CallValue> expected;
};

// A value shared between calls. A call may modify it in place, or replace it with a result.
struct Buffer {
  std::string name;
  std::optional<Value> initial;  // nothing if a result is its first value
  std::optional<Value> expected; // after the last call
};

struct Sequence {
  std::vector<Buffer> buffers; // all that the calls name
  std::vector<SequenceCall> calls;

  bool empty() const { return calls.empty(); }
};

Result<> check_call_count(const Sequence& sequence);

// "prefill, 16 x decode".
std::string describe_calls(const Sequence& sequence);

// Pointers to all the input values, or all the expected values, of a sequence.
std::vector<Value*> inputs_in(Sequence& sequence);
std::vector<Value*> expected_in(Sequence& sequence);
bool has_expected(Sequence sequence);
Sequence without_expected(Sequence sequence);

} // namespace paceline
