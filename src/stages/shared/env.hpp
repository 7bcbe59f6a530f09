#pragma once

#include "base/progress.hpp"
#include "cache/store.hpp"
#include "device/machine.hpp"
#include "iree/runtime_tools.hpp"
#include "stages/shared/output_folder.hpp"

namespace paceline {

struct Settings {
  std::size_t jobs = 1;
  Duration compile_timeout = 30min;
  Duration run_timeout = 2min;
  std::uint64_t memory_limit = 0;
  Duration budget = 5s; // of measuring, for one case and metric
  double threshold = 0.01;
  double margin = 0.03;
  std::uint64_t seed = 0;
  std::string machine;           // the label of this host
  bool machine_is_given = false; // so it stands for every device too
  bool trace_cost = false;
  std::vector<fs::path> preloaded; // into iree-run-module, for a sanitizer

  ProcessLimits compile_limits() const { return {compile_timeout, memory_limit}; }
  ProcessLimits run_limits() const { return {run_timeout, memory_limit}; }
};

class DevicePool;

// What all the cases of one command share.
struct Env {
  Env(Store& shared, Store& made, OutputFolder& folder, Progress& listener, Settings chosen)
    : cache(shared), artifacts(made), out(folder), progress(listener), settings(std::move(chosen)) {}

  Store& cache;     // toolchains and downloads
  Store& artifacts; // what is made from models: the cache again, unless the user turned that off
  OutputFolder& out;
  Progress& progress;
  Settings settings;

  std::shared_ptr<DevicePool> devices;
  std::mutex probed_mutex;
  std::map<Strings, ToolAbilities> probed; // by the command that reaches the tool
};

} // namespace paceline
