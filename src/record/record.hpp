#pragma once

// What one command found. Every report is a pure function of this.

#include "plan/case.hpp"
#include "stats/paired.hpp"
#include "stats/series.hpp"
#include "trace/kernel_match.hpp"

#include <memory>

namespace paceline {

inline constexpr int k_record_format = 1;
inline constexpr const char* k_record_file = "results.json";

enum class Outcome : std::uint8_t { pass, fail, xfail, xpass, flaky, skip, error };

constexpr auto enum_names(Outcome /*tag*/) {
  return std::array{"pass", "fail", "xfail", "xpass", "flaky", "skip", "error"};
}

struct Failure {
  Stage stage = Stage::run;
  ErrorKind kind = ErrorKind::error;
  std::string signature;
  std::string message;
  std::optional<std::string> log; // the tool's whole output, below the output folder
};

enum class VerificationStatus : std::uint8_t { match, mismatch, unchecked };

constexpr auto enum_names(VerificationStatus /*tag*/) {
  return std::array{"match", "mismatch", "unchecked"};
}

struct Verification {
  VerificationStatus status = VerificationStatus::unchecked;
  std::optional<double> max_abs_error;
  std::optional<std::string> reference; // what the outputs were compared with
};

// A cached compile reports the time and memory of the compile that filled the cache.
struct Compilation {
  bool cached = false;
  std::optional<Seconds> time; // nothing for a module that came ready-made
  std::optional<std::uint64_t> peak_rss_bytes;
  std::uint64_t module_bytes = 0;
  std::map<std::string, std::uint64_t> module_parts;
  std::optional<std::uint64_t> dispatch_count;
  Strings diagnostics;
};

// A median over fresh processes, with its 95% interval if there are enough of them.
struct Estimate {
  Duration median{};
  std::optional<Duration> low;
  std::optional<Duration> high;
  std::vector<Duration> samples;
};

// How latency was measured, and under what conditions.
struct Measurement {
  std::uint64_t warmup_calls = 0; // in each process
  std::uint64_t timed_calls = 0;
  double cores_used = 0;
  std::optional<std::uint64_t> peak_device_bytes;
  double other_load = 0; // cores that other work kept busy meanwhile
};

enum class ProfileStatus : std::uint8_t { complete, partial, unavailable, failed };

constexpr auto enum_names(ProfileStatus /*tag*/) {
  return std::array{"complete", "partial", "unavailable", "failed"};
}

// The run that the kernel times come from. Its times are instrumented, and not to be compared with latency.
struct Profile {
  ProfileStatus status = ProfileStatus::unavailable;
  std::string source; // the capture's format
  std::string reason; // unless it is complete
  std::optional<Duration> call;
  std::optional<Duration> outside_kernels;
  std::uint64_t lost_events = 0;
};

// A capture for Tracy's own viewer.
struct FullTrace {
  ProfileStatus status = ProfileStatus::failed;
  std::optional<std::string> file; // below the output folder
  std::string reason;              // for a failure
};

// What one kind of instrumentation costs, against plain runs in between.
struct TraceCost {
  std::string source; // the capture's format
  double ratio = 1;   // of the time of one call, with the capture and without
  std::optional<double> low;
  std::optional<double> high;
  std::uint64_t rounds = 0;
  Seconds added{}; // to the job by one capture, reading it included
  std::uint64_t bytes = 0;
};

// Another runtime's time for the same model, inputs and threads: a rough figure from one process.
struct Yardstick {
  std::string runtime;
  std::string version;
  Duration median{};
  std::uint64_t threads = 0;
};

struct LimitResult {
  Metric metric = Metric::latency;
  double bound = 0;
  std::optional<double> value;
  LimitStatus status = LimitStatus::undecided;
  bool from_history = false;
  std::vector<double> repeats; // of a suspect; `value` stays the first measurement
};

// What was run. Two results are comparable when these agree.
struct Setup {
  std::string function;
  Strings inputs; // as the user would write them
  std::string driver;
  Strings flags;
  Strings run_flags;
  Strings import_flags;
  std::string source_sha256;
  std::string module_sha256;
  std::string inputs_sha256; // covers parameters too
  std::string runtime_sha256;
  std::string compiler_sha256;
};

// What a device really is. What it does not tell is empty.
struct DeviceIdentity {
  std::string name; // of the GPU, or else of the CPU
  std::string cpu;
  std::uint64_t cores = 0;
  std::string arch;
  std::string governor;
  std::string driver_version;
};

// One metric, as head / base.
struct Comparison {
  Metric metric = Metric::latency;
  Verdict verdict = Verdict::inconclusive;
  double ratio = 1;
  std::optional<double> low;
  std::optional<double> high;
  std::uint64_t pairs = 0;    // 0 for an exact metric, and for sides that are identical
  bool interleaved = true;    // false for stored results, whose verdict has no guarantee
  bool gated = true;          // whether `slower` is a finding
  std::optional<double> base; // the medians
  std::optional<double> head;
};

// Something that is not the same on the two sides of a comparison.
struct SetupChange {
  std::string what;
  std::string base;
  std::string head;
};

// One variation of head, and what came of it.
struct Experiment {
  std::string change;
  std::optional<double> restored; // roughly
  std::string reason;             // why it has no figure
};

// What takes head back to base.
struct Explanation {
  std::string cause; // of the toolchain: "compiler", "runtime", "both" or "unknown"; empty if it is the same
  Strings flags;     // empty if none was found
  bool undo = false; // they are flags in which the sides differ, and not ones to add
  std::optional<double> restored; // of the loss, from fresh pairs; 1 for a failure that is gone
  std::vector<Experiment> tried;
  std::optional<std::string> kernel_benchmark; // the worst kernel alone, below the output folder
};

// What a conformance config says of a case, and how far the case was taken.
struct Conformance {
  std::vector<Stage> expected_stages;            // at which it is listed to fail
  std::optional<std::string> expected_signature; // that it failed with when it was listed
  bool compile_only = false;
  std::uint64_t bytes = 0; // of its source and data
};

struct CaseResult {
  std::string id;
  std::string machine;
  std::optional<DeviceIdentity> device;
  Strings commands;
  std::optional<std::string> measured_on;
  Outcome outcome = Outcome::pass;
  std::optional<std::string> reason; // for a skip or an expected failure
  std::optional<Failure> failure;
  std::optional<std::string> repro; // a folder below the output folder
  std::uint64_t attempts = 1;
  std::uint64_t failed_attempts = 0; // counted only where there was more than one
  std::optional<Conformance> conformance;
  Verification verification;
  std::optional<Compilation> compile;
  std::optional<Estimate> latency;
  std::optional<Measurement> measurement;
  std::optional<Yardstick> yardstick;
  std::optional<Estimate> kernel_time;
  std::vector<KernelTime> kernels; // slowest first
  std::optional<Profile> profile;
  std::optional<FullTrace> trace;
  std::vector<TraceCost> trace_costs;
  std::vector<LimitResult> limits;
  Setup setup;
  Strings warnings;
  Seconds elapsed{}; // all that the case took, by which shards can be balanced

  // Only in a comparison, where all of the above describes head.
  std::shared_ptr<const CaseResult> base; // null for a case that was added
  std::vector<Comparison> comparisons;
  std::vector<SetupChange> differences;
  std::vector<KernelChange> kernel_changes; // most time lost first
  std::optional<Explanation> explanation;
  std::optional<double> kernel_share; // their share of the change in a profiled call
};

struct Revision {
  std::string id;
  std::int64_t order = 0; // later revisions have larger numbers
  std::string branch;
};

struct ShardRecord {
  std::uint64_t index = 1; // from 1
  std::uint64_t count = 1;
  std::string selection; // a hash of how the cases were split, which all shards of one run share
};

struct ToolchainRecord {
  std::string version; // the compiler's, or the runtime's if no compiler took part
  std::string commit;
  std::string runtime_version;
  std::string runtime_commit;
};

enum class ChangeKind : std::uint8_t { slower, faster, wrong, broken, fixed };

constexpr auto enum_names(ChangeKind /*tag*/) {
  return std::array{"slower", "faster", "wrong", "broken", "fixed"};
}

struct BisectChange {
  std::string before;
  std::string after;
  ChangeKind what = ChangeKind::slower;
  Strings untested;                       // versions between the two, any of which may be the first
  std::optional<std::string> commits_url; // to IREE's commits between the two
  std::string case_id;                    // of the case that compares the two
};

enum class Mark : std::uint8_t { good, bad, skipped };

constexpr auto enum_names(Mark /*tag*/) {
  return std::array{"good", "bad", "skipped"};
}

// What was found of one version.
struct BisectStep {
  std::string version;
  Mark mark = Mark::good;
  std::string reason; // its failure, or why it was skipped
  std::optional<std::string> against;
  std::optional<Comparison> comparison; // with that version
};

struct Bisection {
  bool scan = false;
  std::vector<BisectChange> changes;
  std::vector<BisectStep> steps; // oldest first
};

struct Record {
  int format = k_record_format;
  std::string command;
  Strings arguments;  // that would run one case again, given a --filter
  std::string ci_url; // of the job
  bool complete = false;
  std::string run_id;
  std::string started;
  std::int64_t seed = 0;
  std::optional<ShardRecord> shard;
  Revision revision;
  std::map<std::string, ToolchainRecord> toolchains; // "head", and "base" in a comparison
  std::vector<CaseResult> cases;
  Strings warnings; // about the run as a whole
  bool fail_on_inconclusive = false;
  std::optional<Bisection> bisect;
};

} // namespace paceline
