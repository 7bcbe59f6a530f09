#pragma once

#include "iree/compiler_helps.hpp"
#include "stages/shared/device_pool.hpp"
#include "stages/shared/output_folder.hpp"
#include "stages/shared/settings.hpp"

namespace paceline {

// What all the cases of one command share.
struct Env {
  // Without an `opener`, devices are the real ones.
  Env(Store& shared, Store& made, OutputFolder& folder, Progress& listener, Settings chosen,
      DeviceOpener opener = {});

  Store& cache;     // toolchains and downloads
  Store& artifacts; // what is made from models: the cache again, unless the user turned that off
  OutputFolder& out;
  Progress& progress;
  const Settings settings;
  Locks locks;
  DevicePool devices;
  CompilerHelps compiler_helps;
};

} // namespace paceline
