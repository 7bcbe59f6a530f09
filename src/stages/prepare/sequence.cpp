#include "stages/prepare/sequence.hpp"

#include "base/hash.hpp"
#include "iree/call_driver.hpp"
#include "plan/suite.hpp"
#include "stages/prepare/bind.hpp"
#include "stages/prepare/call_driver.hpp"
#include "stages/prepare/repetitions.hpp"
#include "stages/shared/values.hpp"

namespace paceline {
namespace {

// A call whose function is known, and whose inputs are made.
struct ReadyCall {
  const SequenceCall* planned = nullptr;
  std::string title; // as in "call 2 (decode)"
  const ExportedFunction* function = nullptr;
  std::vector<Argument> slots;
  std::vector<std::vector<std::size_t>> arguments; // of the driver, for each input and repetition
};

class SequenceBinder {
public:
  explicit SequenceBinder(CaseRun& run)
    : m_run(run), m_sequence(run.prepared.model.sequence), m_store(run.env().artifacts) {}

  // The driver's arguments are numbered before any result, so all inputs are made first.
  Result<BoundSequence> bind() {
    TRY(add_buffers());
    std::vector<ReadyCall> calls;
    for (const SequenceCall& call : m_sequence.calls) {
      const std::string title = fmt::format("call {} ({})", calls.size() + 1, printable(call.function));
      calls.push_back(TRY(at(title, make_ready(call, title))));
    }
    m_wiring.argument_count = m_call.inputs.size();
    for (const ReadyCall& call : calls) {
      TRY(at(call.title, wire(call)));
    }
    TRY(return_buffers());
    for (const ReadyCall& call : calls) {
      return_arguments(call);
    }
    return finish();
  }

private:
  std::size_t add_argument(Value settled, char letter) {
    m_call.inputs.push_back(std::move(settled));
    m_wiring.letters += letter;
    return m_call.inputs.size() - 1;
  }

  Result<> add_buffers() {
    std::vector<Value> given;
    given.reserve(m_sequence.buffers.size());
    for (const Buffer& buffer : m_sequence.buffers) {
      given.push_back(buffer.initial.value_or(Value{ValueForm::null}));
    }
    const std::vector<Value> settled = TRY(settle_values(m_store, given));
    for (std::size_t i = 0; i < given.size(); ++i) {
      if (const Buffer& buffer = m_sequence.buffers[i]; buffer.initial) {
        if (given[i].form == ValueForm::scalar) {
          return bad_input("the buffer {} is a bare number; give a tensor, as in i32={}", buffer.name,
                           given[i].body);
        }
        m_call.given_inputs.push_back(given[i]);
        m_buffers[buffer.name] = add_argument(settled[i], 'r');
      }
    }
    m_first_values = m_buffers;
    m_next_seed = given.size();
    return {};
  }

  Result<ReadyCall> make_ready(const SequenceCall& call, const std::string& title) {
    const PreparedCase& made = m_run.prepared;
    const Signature signature = TRY(signature_in(m_run.spec(), made.source, made.module, call.function));
    ReadyCall ready{&call, title, find_named(made.module.functions, signature.function.name),
                    signature.slots};
    if (!can_be_driven(*ready.function)) {
      return bad_input(
        "it is asynchronous, or takes other values than tensors and numbers, so it cannot be part "
        "of a sequence");
    }
    TRY(check_input_count(m_run.spec().model, signature, call.inputs.size()));
    const auto inputs = TRY(inputs_by_repetition(call, ready.slots, m_next_seed, m_store));
    m_next_seed += call.inputs.size();
    std::vector<Value> first;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      std::vector<std::size_t>& arguments = ready.arguments.emplace_back();
      if (const std::string& buffer = call.inputs[i].buffer; !buffer.empty()) {
        const auto argument = m_buffers.find(buffer);
        const bool is_known = argument != m_buffers.end() && !m_replaced.contains(buffer);
        first.push_back(is_known ? m_call.inputs[argument->second] : Value{ValueForm::null});
        continue;
      }
      for (const Value& value : inputs[i]) {
        arguments.push_back(add_argument(value, ready.function->argument_letters[i]));
      }
      first.push_back(inputs[i].front());
      m_call.given_inputs.push_back(call.inputs[i].value);
    }
    m_replaced.insert(call.results.begin(), call.results.end());
    TRY(check_inputs(m_run.spec().model, signature, first));
    return ready;
  }

  Result<> wire(const ReadyCall& call) {
    const SequenceCall& planned = *call.planned;
    const std::size_t result_count = call.function->result_count;
    for (const auto& [key, count] :
         {std::pair("results", planned.results.size()), {"expected", planned.expected.size()}}) {
      if (count != 0 && count != result_count) {
        return bad_input("it returns {}, but `{}` has {}; give one for each, or (ignored)",
                         count_of(result_count, "result"), key, count);
      }
    }
    const auto expected = TRY(expected_by_repetition(planned, result_count, m_store));
    for (std::size_t turn = 0; turn < planned.repeat; ++turn) {
      m_wiring.calls.push_back({call.function, TRY(operands_of(call, turn))});
      for (std::size_t i = 0; i < result_count; ++i) {
        add_result(call, turn, i, expected[i][turn]);
      }
    }
    if (planned.expected.empty() && (planned.results.empty() ? result_count > 0 : has(planned.results, ""))) {
      m_unchecked.push_back(call.title);
    }
    return {};
  }

  Result<std::vector<std::size_t>> operands_of(const ReadyCall& call, std::size_t turn) const {
    std::vector<std::size_t> operands;
    for (std::size_t i = 0; i < call.arguments.size(); ++i) {
      const std::string& buffer = call.planned->inputs[i].buffer;
      if (const std::vector<std::size_t>& own = call.arguments[i]; buffer.empty()) {
        operands.push_back(own[std::min(turn, own.size() - 1)]);
      } else if (m_buffers.contains(buffer) &&
                 m_wiring.letters[m_buffers.at(buffer)] == call.function->argument_letters[i]) {
        operands.push_back(m_buffers.at(buffer));
      } else {
        return bad_input("${} does not fit input {}: one is a tensor and the other a scalar", buffer, i + 1);
      }
    }
    return operands;
  }

  void add_result(const ReadyCall& call, std::size_t turn, std::size_t index, const Value& expected) {
    const SequenceCall& planned = *call.planned;
    const std::size_t value = m_wiring.letters.size();
    m_wiring.letters += call.function->result_letters[index];
    const std::string buffer = planned.results.empty() ? "" : planned.results[index];
    if (!buffer.empty()) {
      m_buffers[buffer] = value;
    }
    // A result that goes into a buffer is returned only if it is checked. Every state of a large cache would
    // take too much memory.
    if (buffer.empty() || expected.form != ValueForm::ignored) {
      const std::string which = planned.repeat > 1 ? fmt::format("repetition {} of ", turn + 1) : "";
      add_output(value, {fmt::format("result {} of {}{}", index + 1, which, call.title)}, expected);
    }
  }

  void add_output(std::size_t value, SequenceOutput output, Value expected) {
    m_wiring.returned.push_back(value);
    m_outputs.push_back(std::move(output));
    m_expected.push_back(std::move(expected));
  }

  Result<> return_buffers() {
    for (const Buffer& buffer : m_sequence.buffers) {
      const std::string title = "the buffer " + printable(buffer.name);
      const auto value = m_buffers.find(buffer.name);
      if (value == m_buffers.end() ||
          (value->second < m_wiring.argument_count && !is_tensor(m_call.inputs[value->second]))) {
        if (buffer.expected) {
          return bad_input("{} is not a tensor, so it cannot be checked", title);
        }
        continue;
      }
      SequenceOutput output{.title = title + " after the last call", .is_state = true};
      if (const auto first = m_first_values.find(buffer.name); first != m_first_values.end()) {
        output.initial = m_call.inputs[first->second];
        output.is_argument = first->second == value->second;
      }
      const Value expected = buffer.expected.value_or(Value{ValueForm::ignored});
      add_output(value->second, output, TRY(at(title, settle_expected(m_store, {expected}))).front());
      if (!buffer.expected) {
        m_unchecked.push_back(title);
      }
    }
    return {};
  }

  // A function may also change an input that is not a buffer. These are returned whatever the source says, so
  // that both sides of a comparison have the same outputs.
  void return_arguments(const ReadyCall& call) {
    for (std::size_t i = 0; i < call.arguments.size(); ++i) {
      if (const std::vector<std::size_t>& own = call.arguments[i];
          !own.empty() && is_tensor(m_call.inputs[own.back()])) {
        add_output(
          own.back(),
          {fmt::format("argument {} of {}", i + 1, call.title), true, m_call.inputs[own.back()], true},
          {ValueForm::ignored});
      }
    }
  }

  // Hashes the calls and not the driver's text, so that modules with different names give the same digest.
  std::string digest_of_wiring() const {
    Hasher hasher;
    for (const auto& [function, operands] : m_wiring.calls) {
      hasher.field(function->name).field(join_numbers({operands.begin(), operands.end()}, ","));
    }
    return hasher.field(join_numbers({m_wiring.returned.begin(), m_wiring.returned.end()}, ",")).finish();
  }

  Result<BoundSequence> finish() {
    const auto& packed = m_run.spec().packed;
    const fs::path driver = packed ? fs::path(packed->call_driver)
                                   : TRY(compile_driver(sequence_driver_source(m_wiring), m_run)).file;
    m_call.function = describe_calls(m_sequence);
    m_call.result_count = m_outputs.size();
    m_call.parameters = parameters_of(m_run.prepared.model, m_run.prepared.source);
    m_call.modules = m_run.prepared.model.modules;
    m_call.sha256 = hash_text(TRY(hash_inputs(m_run.env().cache, m_call)) + digest_of_wiring());
    DrivenSequence driven{driver, std::move(m_outputs)};
    for (const auto& [function, operands] : m_wiring.calls) {
      driven.steps.push_back({function->name, operands});
    }
    m_call.sequence = std::make_shared<const DrivenSequence>(std::move(driven));
    Expectation expected;
    if (has_expected(m_sequence)) {
      expected.values = std::move(m_expected);
      expected.left_out = std::move(m_unchecked);
    }
    return BoundSequence{std::move(m_call), std::move(expected)};
  }

  CaseRun& m_run;
  const Sequence& m_sequence;
  Store& m_store;
  std::uint64_t m_next_seed = 0; // so that no two random values are the same
  Call m_call;
  Wiring m_wiring;
  std::map<std::string, std::size_t> m_first_values; // of the buffers that are given one
  std::map<std::string, std::size_t> m_buffers;      // the value that each has by now
  std::set<std::string> m_replaced;                  // by a result, so their types are not known
  std::vector<SequenceOutput> m_outputs;
  std::vector<Value> m_expected;
  Strings m_unchecked;
};

} // namespace

Result<BoundSequence> bind_sequence(CaseRun& run) {
  return SequenceBinder(run).bind();
}

} // namespace paceline
