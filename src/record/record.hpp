#pragma once

// What one command found. Every report is a pure function of this.

#include "plan/shard.hpp"
#include "record/bisection.hpp"
#include "record/case_result.hpp"

namespace paceline {

inline constexpr int k_record_format = 1;
inline constexpr const char* k_record_file = "results.json";

enum class RecordKind : std::uint8_t { run, build, compare, bisect, test, tune };

constexpr auto enum_names(RecordKind /*tag*/) {
  return std::array{"run", "build", "compare", "bisect", "test", "tune"};
}

struct Revision {
  std::string id;
  std::int64_t order = 0; // later revisions have larger numbers
  std::string branch;
};

struct ToolchainRecord {
  std::string version; // the compiler's, or the runtime's if no compiler took part
  std::string commit;
  std::string runtime_version;
  std::string runtime_commit;
};

struct Toolchains {
  std::optional<ToolchainRecord> base; // only in a comparison
  std::optional<ToolchainRecord> head;
};

struct Record {
  int format = k_record_format;
  RecordKind command = RecordKind::run;
  Strings arguments;  // with a --filter added, these run one case again
  std::string ci_url; // of the job
  bool complete = false;
  std::string run_id;
  std::string started;
  std::int64_t seed = 0;
  std::optional<ShardRecord> shard;
  Revision revision;
  Toolchains toolchains;
  std::vector<CaseResult> cases;
  Strings warnings; // about the run as a whole
  bool fail_on_inconclusive = false;
  bool fail_on_unchecked = false;
  std::optional<Bisection> bisect;
};

} // namespace paceline
