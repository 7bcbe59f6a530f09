#pragma once

// What the stages find out about one case.

#include "base/text.hpp"
#include "base/units.hpp"
#include "plan/metric.hpp"
#include "plan/stage.hpp"
#include "stats/series.hpp"
#include "trace/overhead.hpp"

#include <map>

namespace paceline {

enum class VerificationStatus : std::uint8_t { match, mismatch, unchecked };

constexpr auto enum_names(VerificationStatus /*tag*/) {
  return std::array{"match", "mismatch", "unchecked"};
}

struct Verification {
  VerificationStatus status = VerificationStatus::unchecked;
  std::optional<double> max_abs_error;
  std::optional<std::string> reference; // what the outputs were compared with
  std::optional<std::string> reason;    // why it is unchecked, or what a match does not cover
};

// A cached compile reports the time and memory of the compile that filled the cache.
struct Compilation {
  bool cached = false;
  std::optional<Seconds> time; // nothing for a module that came ready-made
  std::optional<std::uint64_t> peak_rss_bytes;
  std::uint64_t module_bytes = 0;
  std::map<std::string, std::uint64_t> module_parts;
  std::optional<std::uint64_t> dispatch_count;
  std::optional<std::uint64_t> copy_count;
  Strings diagnostics;
};

// A median over fresh processes, with its 95% interval if there are enough of them.
struct Estimate {
  Nanoseconds median{};
  std::optional<Nanoseconds> low;
  std::optional<Nanoseconds> high;
  std::vector<Nanoseconds> samples;
};

inline constexpr double k_usual_quantile = 0.25;

// The start of the warning for a measurement with much `other_load`.
inline constexpr std::string_view k_busy_host = "the host was busy";

// How latency was measured, under what conditions, and the memory that a call takes.
struct Measurement {
  std::uint64_t warmup_calls = 0; // in each process
  std::uint64_t timed_calls = 0;
  double cores_used = 0;
  std::optional<std::uint64_t> peak_device_bytes;
  double other_load = 0;              // the number of cores that other processes kept busy
  std::string memory_driver;          // the driver that reported `peak_device_bytes`
  double quantile = k_usual_quantile; // the quantile of call times that is a process's sample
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
  OverheadTimes overhead; // the parts of `outside_kernels`
};

// A capture for Tracy's own viewer.
struct FullTrace {
  ProfileStatus status = ProfileStatus::failed;
  std::optional<std::string> file; // below the output folder
  std::string reason;              // for a failure
};

// The overhead of one kind of instrumentation, measured against interleaved plain runs.
struct TraceCost {
  std::string source; // the capture's format
  double ratio = 1;   // of the time of one call, with the capture and without
  std::optional<double> low;
  std::optional<double> high;
  std::uint64_t rounds = 0;
  Seconds added{}; // the time that one capture adds to the job, including reading it
  std::uint64_t bytes = 0;
};

// Another runtime's time for the same model, inputs and threads: a rough figure from one process.
struct Yardstick {
  std::string runtime;
  std::string version;
  Duration median{};
  std::uint64_t threads = 0;
};

// Throughput, for a model that declares its `items`.
struct Rate {
  std::uint64_t items = 0;
  std::string unit;
  double per_second = 0; // by the median latency
};

struct LimitResult {
  Metric metric = Metric::latency;
  double bound = 0;
  std::optional<double> value;
  LimitStatus status = LimitStatus::undecided;
  bool from_history = false;
  std::vector<double> repeats; // measurements repeated after the first, `value`, exceeded the limit
};

// What was run. Two results are comparable when these agree.
struct Setup {
  std::string function;
  bool is_sequence = false; // then `function` describes its calls
  bool is_prebuilt = false; // a bundle or a .vmfb gave the module, so there is no source to work on
  Strings inputs;           // as the user would write them
  std::string driver;
  Strings flags;
  Strings run_flags;
  Strings import_flags;
  std::string source_sha256;
  std::string module_sha256;
  std::string inputs_sha256; // covers parameters too
  std::string runtime_sha256;
  std::string compiler_sha256;
  std::string origin;   // the file that was chosen from a repository, with its commit
  Strings packages;     // the packages that imported the source, as NAME==VERSION
  Strings import_notes; // on what the import chose
};

// What a conformance config says of a case, and how far the case was taken.
struct Conformance {
  std::vector<Stage> expected_stages;            // at which it is listed to fail
  std::optional<std::string> expected_signature; // that it failed with when it was listed
  bool compile_only = false;
  std::uint64_t bytes = 0; // of its source and data
};

} // namespace paceline
