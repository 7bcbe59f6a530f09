#pragma once

#include "stages/shared/case_run.hpp"
#include "support.hpp"
#include "workflows/result_sink.hpp"

namespace paceline {

// How one runtime behaves on a fake device.
struct FakeRuntime {
  Duration latency = 1ms;
  std::string answer = "3"; // each element of the result, where 3 is right
  std::string failing_tool; // it crashes
};

// Runs workflows in milliseconds. The module is a real one, which adds two vectors, but its devices only act
// the parts of IREE's tools.
class FakeLab {
public:
  FakeLab();

  Env& env() { return m_env; }

  // The module, on a runtime of its own that behaves like this.
  CaseStart case_on(const std::string& name, const FakeRuntime& runtime = {});

  // Collects into results().
  ResultSink sink();
  const std::map<std::size_t, CaseResult>& results() const { return m_results; }

  // The command lines that the devices were given, in order.
  const std::vector<Strings>& commands() const { return m_commands; }
  std::size_t count_commands(std::string_view with_word) const;

private:
  class FakeDevice;

  TempFolder m_folder;
  std::unique_ptr<Store> m_store;
  std::unique_ptr<OutputFolder> m_out;
  Progress m_progress;
  std::mutex m_mutex;
  std::map<fs::path, FakeRuntime> m_runtimes; // by the folder of their tools
  std::vector<Strings> m_commands;
  std::map<std::size_t, CaseResult> m_results;
  Env m_env;
};

} // namespace paceline
