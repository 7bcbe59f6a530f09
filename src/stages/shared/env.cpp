#include "stages/shared/env.hpp"

#include "device/remote.hpp"

namespace paceline {
namespace {

DeviceOpener real_devices(const Store& store) {
  return
    [folder = store.mounted_folder()](const Transport& transport) { return open_device(transport, folder); };
}

} // namespace

Env::Env(Store& shared, Store& made, OutputFolder& folder, Progress& listener, Settings chosen,
         DeviceOpener opener)
  : cache(shared),
    artifacts(made),
    out(folder),
    progress(listener),
    settings(std::move(chosen)),
    locks(settings.locks, shared.root(), listener),
    devices(opener ? std::move(opener) : real_devices(made), shared, locks, listener, settings),
    compiler_helps(settings.run_limits()) {}

} // namespace paceline
