#include "plan/sequence.hpp"

namespace paceline {
namespace {

std::vector<Value*> values_in(Sequence& sequence, std::optional<Value> Buffer::* of_buffer,
                              std::vector<CallValue> SequenceCall::* of_call) {
  std::vector<Value*> values;
  for (Buffer& buffer : sequence.buffers) {
    if (std::optional<Value>& value = buffer.*of_buffer) {
      values.push_back(&*value);
    }
  }
  for (SequenceCall& call : sequence.calls) {
    for (CallValue& given : call.*of_call) {
      if (given.buffer.empty()) {
        values.push_back(&given.value);
      }
    }
  }
  return values;
}

} // namespace

Result<> check_call_count(const Sequence& sequence) {
  constexpr std::uint64_t k_most_calls = 1000; // each may add words to one command line
  std::uint64_t count = 0;
  for (const SequenceCall& call : sequence.calls) {
    if (call.repeat == 0) {
      return bad_input("`repeat` of {} must be 1 or more", printable(call.function));
    }
    count += call.repeat;
    if (count > k_most_calls) {
      return bad_input("that is more than {} calls in all, which is the limit", k_most_calls);
    }
  }
  return {};
}

std::string describe_calls(const Sequence& sequence) {
  Strings calls;
  for (const SequenceCall& call : sequence.calls) {
    calls.push_back(call.repeat == 1 ? call.function : fmt::format("{} x {}", call.repeat, call.function));
  }
  return join(calls, ", ");
}

std::vector<Value*> inputs_in(Sequence& sequence) {
  return values_in(sequence, &Buffer::initial, &SequenceCall::inputs);
}

std::vector<Value*> expected_in(Sequence& sequence) {
  return values_in(sequence, &Buffer::expected, &SequenceCall::expected);
}

bool has_expected(Sequence sequence) {
  return !expected_in(sequence).empty();
}

Sequence without_expected(Sequence sequence) {
  for (Buffer& buffer : sequence.buffers) {
    buffer.expected.reset();
  }
  for (SequenceCall& call : sequence.calls) {
    call.expected.clear();
  }
  return sequence;
}

} // namespace paceline
