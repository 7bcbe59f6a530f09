#pragma once

// A frontend's own runtime as the reference. It always runs on this host.

#include "stages/frontends/frontend.hpp"
#include "stages/shared/products.hpp"

namespace paceline {

// Its outputs for the call's inputs.
Result<Expectation> reference_outputs(const Frontend& frontend, const fs::path& source, const Call& call,
                                      Env& env);

// Its time for the same call, with as many threads as IREE has in `spec`.
Result<Yardstick> time_reference(const Frontend& frontend, const fs::path& source, const Call& call,
                                 const Case& spec, const ExclusiveLease& host, Env& env);

} // namespace paceline
