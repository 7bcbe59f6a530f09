#pragma once

#include "stages/shared/env.hpp"
#include "workflows/result_sink.hpp"

namespace paceline {

struct SlurmJob {
  Strings command; // paceline with its arguments, to which --shard and --out are added
  std::uint64_t shards = 1;
  Strings sbatch_options;
  std::uint64_t at_once = 0; // shards that may run at the same time; 0 for all
};

// Runs the shards as a job array, in folders below shards/ in the output folder, and gives the sink a result
// for each of `ids`. A shard that ends without a whole record is submitted once more; after that, its cases
// are errors.
Result<> run_on_slurm(Env& env, const SlurmJob& job, const Strings& ids, const ResultSink& sink);

} // namespace paceline
