#pragma once

#include "device/identity.hpp"
#include "record/case_comparison.hpp"
#include "record/findings.hpp"
#include "record/peaks.hpp"
#include "record/status.hpp"
#include "record/tuning.hpp"

namespace paceline {

struct CaseResult {
  std::string id;
  std::string machine;
  std::optional<DeviceIdentity> device;
  Strings commands;
  std::optional<std::string> measured_on;
  CaseStatus status;
  std::optional<std::string> reason; // for a skip or an expected failure
  std::optional<std::string> repro;  // a folder below the output folder
  std::uint64_t attempts = 1;
  std::uint64_t failed_attempts = 0; // counted only where there was more than one
  std::optional<Conformance> conformance;
  Verification verification;
  std::optional<Compilation> compile;
  std::optional<Estimate> latency;
  std::optional<Measurement> measurement;
  std::optional<Rate> rate;
  std::optional<Yardstick> yardstick;
  std::optional<Estimate> kernel_time;
  std::vector<KernelTime> kernels; // slowest first
  std::optional<Peaks> peaks;      // from which the kernels' floors were computed
  std::optional<Profile> profile;
  std::optional<FullTrace> trace;
  std::vector<TraceCost> trace_costs;
  std::vector<LimitResult> limits;
  Setup setup;
  Strings warnings;
  Seconds elapsed{};                        // all that the case took, by which shards can be balanced
  std::optional<CaseComparison> comparison; // if set, the other fields describe head
  std::optional<Explanation> explanation;
  std::optional<Tuning> tuning;

  Outcome outcome() const { return outcome_of(status); }
  // Null unless it failed.
  const Failure* failure() const;
  Failure* failure();

  // Returns an empty comparison if the case was not compared.
  const CaseComparison& compared() const;
  const CaseResult* base() const { return compared().base.get(); }
};

// The `reason` of a case that only one side has.
inline constexpr const char* k_added = "added: only head has this case";
inline constexpr const char* k_removed = "removed: only base has this case";

} // namespace paceline
