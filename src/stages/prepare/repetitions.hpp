#pragma once

// The settled values of a call in a sequence, for each of its repetitions.

#include "cache/store.hpp"
#include "mlir/scan/declaration.hpp"
#include "plan/sequence.hpp"

namespace paceline {

using ValuesByRepetition = std::vector<std::vector<Value>>; // by position, and then by repetition

// An input that does not vary has only one value. A buffer has only a placeholder.
Result<ValuesByRepetition> inputs_by_repetition(const SequenceCall& call, const std::vector<Argument>& slots,
                                                std::uint64_t first_seed, Store& store);
// `ignored` wherever nothing is expected.
Result<ValuesByRepetition> expected_by_repetition(const SequenceCall& call, std::size_t result_count,
                                                  Store& store);

} // namespace paceline
