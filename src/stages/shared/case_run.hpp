#pragma once

#include "iree/toolchain.hpp"
#include "iree/vmfb.hpp"
#include "plan/case.hpp"
#include "record/record.hpp"
#include "stages/shared/env.hpp"

namespace paceline {

struct Module {
  fs::path file;
  std::string sha256;
  std::vector<ExportedFunction> functions;
  Compilation compilation;
};

// A function with everything that it needs. Its files are on this host, and no input is left to generate.
struct Call {
  std::string function;
  std::size_t result_count = 0;
  std::vector<Value> inputs;
};

// One case on one toolchain, on its way through the stages. Each stage adds to it.
struct CaseRun {
  CaseRun(Case planned, Toolchain tools);

  Case spec;
  Toolchain toolchain;
  std::string label;  // tells it from other trials of the same case, as "base" does
  fs::path onnx_file; // the source before it was imported, if it was
  Module module;
  std::optional<Module> reference_module;
  std::optional<Module> debug_module; // for a full trace
  Call call;
  std::string expected_from = "the expected values";

  std::vector<std::optional<Tensor>> missed_outputs; // what it should have given, after a mismatch
  CaseResult result;
  Stage stage = Stage::fetch; // the one that a failure is charged to
  std::string tool_output;    // of the process that failed, if one did
  bool interrupted = false;

  bool alive() const { return result.outcome() == Outcome::pass; }

  // For its logs, traces and the like.
  std::string file_stem() const;
  // Below the output folder, without an ending.
  std::string trace_name() const { return "traces/" + file_stem(); }

  void log_command(std::string command);
  void warn(std::string warning);
  // Keeps the output of a process that failed, and passes its error on.
  Failed failed_process(std::string_view command, const ProcessResult& process, Error error);
};

// Runs `stages` if the trial is alive, and records their failure. Says whether it is still alive.
bool attempt(Env& env, CaseRun& trial, const std::function<Result<>()>& stages);

ToolchainRecord toolchain_record_of(const Toolchain& toolchain);

} // namespace paceline
