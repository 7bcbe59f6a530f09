#include "stages/execute/cross_check.hpp"

#include "base/interrupt.hpp"
#include "iree/call_driver.hpp"
#include "stages/prepare/call_driver.hpp"
#include "stages/shared/values.hpp"

namespace paceline {
namespace {

// Made-up integers are zeros, and made-up floats lie in -1..1.
enum class OtherIntegers : std::uint8_t {
  zeros_and_ones, // in range for all but a table of one row
  up_to_three,
};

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

std::string occasion_of(const std::vector<Value>& inputs) {
  Strings words(inputs.size());
  std::ranges::transform(inputs, words.begin(), describe_input);
  return " on the made-up inputs " + shorten(join(words, ", "), 200);
}

class CrossCheck {
public:
  CrossCheck(CaseRun& run, const Witness& witness)
    : m_run(run),
      m_witness(witness),
      m_call(run.prepared.call),
      m_plan(m_call.given_inputs),
      m_inputs(m_call.inputs) {}

  Result<> check(const Outputs& actual, const Outputs& expected) {
    TRY(accept_check(m_run, check_outputs(actual, expected, m_witness.rule, m_run.checked)));
    const Effects own = m_run.checked.unchecked_effects.value_or(Effects());
    const Effects effects{own.keeps_state || m_witness.effects.keeps_state,
                          own.changes_arguments || m_witness.effects.changes_arguments};
    if (m_call.inputs_are_made_up && (m_call.result_count > 0 || effects.any())) {
      TRY(try_other_integers());
      TRY(try_other_floats(expected));
    }
    if (effects.any()) {
      m_run.checked.unchecked_effects = TRY(check_effects(effects)) ? Effects() : effects;
    }
    if (Verification& verification = m_run.checked.verification; !verification.reference) {
      const Effects left_out = m_run.checked.unchecked_effects.value_or(Effects());
      verification.reference = m_witness.rule.reference;
      verification.reason =
        fmt::format("its output is unchecked: {} returns no tensor, and {}", m_call.function,
                    left_out.any() || left_out.are_unknown ? "its effects cannot be seen without its source"
                                                           : "changes no argument");
    }
    return {};
  }

private:
  // Zeros hide much even where they give more than zeros: a + 1 and a * b + 1 agree on them.
  Result<> try_other_integers() {
    const std::vector<Value> inputs = with_other_integers(m_plan, OtherIntegers::up_to_three);
    if (inputs == m_plan) {
      return {};
    }
    if (m_witness.takes_any_integers &&
        TRY(m_run.step(Stage::verify, [&] { return takes_any_integers(m_run); }))) {
      return try_inputs(inputs, std::vector(m_call.result_count, true));
    }
    return try_doubtful_inputs(with_other_integers(m_plan, OtherIntegers::zeros_and_ones));
  }

  // A result that is merely small is left alone: it may be rounding, which larger floats would only enlarge.
  Result<> try_other_floats(const Outputs& expected) {
    std::vector<bool> wanted(m_call.result_count);
    for (std::size_t i = 0; i < std::min(wanted.size(), expected.size()); ++i) {
      const std::optional<Tensor>& tensor = expected[i];
      wanted[i] = tensor && m_run.checked.coverage.blind.contains(output_title(i, m_witness.rule)) &&
                  blindness_of(*tensor, tensor->type.element, {.atol = 0}) != Blindness::none;
    }
    const std::vector<Value> inputs = with_positive_floats(m_plan);
    if (inputs == m_plan || !has(wanted, true)) {
      return {};
    }
    return try_inputs(inputs, wanted);
  }

  Result<Probe> probe_of(const std::vector<Value>& inputs) {
    return Probe{
      TRY(m_run.step(Stage::verify, [&] { return settle_values(m_run.env().artifacts, inputs); }))};
  }

  Result<> try_inputs(const std::vector<Value>& inputs, const std::vector<bool>& wanted) {
    const Probe probe = TRY(probe_of(inputs));
    if (TRY(compare_on(probe, wanted, m_call.result_count, occasion_of(inputs)))) {
      m_plan = inputs;
      m_inputs = probe.inputs;
      m_occasion = occasion_of(inputs);
    }
    return {};
  }

  // These may be out of range, where any answer is allowed. So agreement counts, but a difference or a crash
  // only leaves the case unchecked.
  Result<> try_doubtful_inputs(const std::vector<Value>& inputs) {
    const Probe probe = TRY(probe_of(inputs));
    const std::vector all(m_call.result_count, true);
    const std::optional<Outputs> expected = TRY(ask_witness(probe, all));
    if (!expected) {
      return {};
    }
    const auto compare = [&]() -> Result<OutputCheck> {
      const Result<Outputs> actual = run_probe(m_run, m_run.module_call(), probe, all);
      TRY(check_interrupt());
      OutputCheck check =
        actual ? check_outputs(*actual, *expected, m_witness.rule, m_run.checked) : OutputCheck();
      if (actual && !check.mismatch) {
        return check;
      }
      m_run.checked.coverage.doubt =
        fmt::format("its output is unchecked: it {} {}{}, but those may be out of range as indices or "
                    "divisors; give real ones with --input",
                    actual ? "differs from" : "fails, unlike", m_witness.rule.reference, occasion_of(inputs));
      return check_outputs({}, {}, m_witness.rule, m_run.checked);
    };
    return accept_check(m_run, TRY(m_run.step(Stage::verify, compare)));
  }

  // False if they could not be seen.
  Result<bool> check_effects(const Effects& effects) {
    const std::optional<fs::path> driver = call_driver_of(m_run);
    TRY(m_run.step(Stage::verify, [] { return check_interrupt(); }));
    if (!driver) {
      return false;
    }
    std::vector<bool> arguments;
    arguments.reserve(m_inputs.size());
    for (const Value& input : m_inputs) {
      const bool is_tensor = input.form == ValueForm::npy_first || (input.has_type() && !input.storage);
      arguments.push_back(effects.changes_arguments && is_tensor);
    }
    // One call comes first, because a wrong change can undo itself in two.
    if (effects.changes_arguments &&
        !TRY(compare_on({m_inputs, k_call_once, *driver}, arguments, 0, " after the call" + m_occasion))) {
      return false;
    }
    std::vector wanted(m_call.result_count, true);
    append(wanted, arguments);
    return compare_on({m_inputs, k_call_twice, *driver}, wanted, m_call.result_count,
                      " after a second call" + m_occasion);
  }

  // Nothing if it cannot make that call, which is then no fault of the case.
  Result<std::optional<Outputs>> ask_witness(const Probe& probe, const std::vector<bool>& wanted) {
    return m_run.step(Stage::verify, [&]() -> Result<std::optional<Outputs>> {
      Result<Outputs> outputs = m_witness.outputs_for(probe, wanted);
      TRY(check_interrupt());
      return outputs ? std::optional(std::move(*outputs)) : std::nullopt;
    });
  }

  // False if the witness has no answer.
  Result<bool> compare_on(const Probe& probe, const std::vector<bool>& wanted, std::size_t result_count,
                          const std::string& occasion) {
    std::optional<Outputs> expected = TRY(ask_witness(probe, wanted));
    if (!expected) {
      return false;
    }
    const Outputs actual = TRY(m_run.step(
      Stage::run, [&] { return at(trim(occasion), run_probe(m_run, m_run.module_call(), probe, wanted)); }));
    OutputRule rule = m_witness.rule;
    rule.result_count = result_count;
    rule.occasion = occasion;
    TRY(m_run.step(Stage::verify,
                   [&] { return drop_unchanged_arguments(actual, *expected, probe, result_count); }));
    TRY(accept_check(m_run, check_outputs(actual, *expected, rule, m_run.checked), probe));
    return true;
  }

  // That both sides left an argument alone says nothing about what they computed.
  static Result<> drop_unchanged_arguments(const Outputs& actual, Outputs& expected, const Probe& probe,
                                           std::size_t result_count) {
    for (std::size_t i = result_count; i < std::min(actual.size(), expected.size()); ++i) {
      const std::optional<Tensor>& ours = actual[i];
      std::optional<Tensor>& theirs = expected[i];
      if (ours && theirs && ours->bytes == theirs->bytes &&
          ours->bytes == TRY(load_value(probe.inputs[i - result_count], ours->type.element)).bytes) {
        theirs.reset();
      }
    }
    return {};
  }

  CaseRun& m_run;
  const Witness& m_witness;
  const Call& m_call;
  std::vector<Value> m_plan;   // the most telling inputs so far, as in 4xf32=random
  std::vector<Value> m_inputs; // the same as files
  std::string m_occasion;      // which those are, unless they are the timed ones
};

} // namespace

Result<Outputs> run_probe(CaseRun& run, const ModuleCall& what, const Probe& probe,
                          const std::vector<bool>& wanted) {
  ModuleRunner runner = TRY(ModuleRunner::open(probed(what, probe), run.toolchain(), run.env(), run.log));
  return produce_outputs(runner, wanted);
}

Result<> cross_check(CaseRun& run, const Outputs& actual, const Outputs& expected, const Witness& witness) {
  return CrossCheck(run, witness).check(actual, expected);
}

} // namespace paceline
