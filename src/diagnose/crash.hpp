#pragma once

// The stack that a compiler prints when it crashes. It has names only if llvm-symbolizer is on PATH.

#include "base/text.hpp"

namespace paceline {

// As in " in ConvertTensorToFlowPass: ElementsAttr::getType < TensorSliceOp::fold", innermost first. It is
// empty if the log has no such names.
std::string where_it_crashed(std::string_view log);

// A crash's signature without the suffix from where_it_crashed(), which varies between releases and hosts.
std::string_view without_stack(std::string_view signature);

// True for equal signatures, and for crashes with the same signal unless they name different passes.
bool have_same_cause(std::string_view one, std::string_view other);

} // namespace paceline
