#include "fake_lab.hpp"

#include "iree/flags/flag_list.hpp"
#include "record/bundle.hpp"
#include "tensor/npy.hpp"

#include <csignal>

namespace paceline {
namespace {

std::string benchmark_report(Duration latency, std::uint64_t repetitions) {
  const std::string row =
    fmt::format(R"({{"name": "BM_add", "real_time": {0}, "cpu_time": {0}}})", latency.count());
  return fmt::format(R"({{"benchmarks": [{}]}})", join(Strings(repetitions, row), ", "));
}

Result<ProcessResult> act_as_tool(const FakeRuntime& runtime, const Job& job) {
  const FlagList flags(Strings(job.argv.begin() + 1, job.argv.end()));
  if (has(job.argv, "--help")) {
    return ProcessResult{.out = "--function=\n--batch_size=1\n--task_topology_cpu_ids=\n"};
  }
  if (fs::path(job.argv.front()).filename() == runtime.failing_tool) {
    return ProcessResult{.ending = Ending::signalled, .code = SIGSEGV};
  }
  if (const auto repetitions = flags.value("benchmark_repetitions")) {
    TRY(write_file(job.folder / job.outputs.front(),
                   benchmark_report(runtime.latency, must(parse_number<std::uint64_t>(*repetitions)))));
  } else if (!job.outputs.empty()) {
    const Tensor result = TRY(literal_tensor(TRY(parse_value("4xf32")).type, runtime.answer));
    TRY(write_npy(job.folder / job.outputs.front(), result));
  }
  return ProcessResult();
}

} // namespace

class FakeLab::FakeDevice : public Device {
public:
  FakeDevice(FakeLab& lab, Transport transport) : m_lab(&lab), m_transport(std::move(transport)) {}

  Result<std::string> put(const fs::path& file) override { return file.string(); }
  std::string output_path(std::string_view name) const override { return std::string(name); }
  std::string shell_command(const Job& job) const override { return shell_line(job.argv); }

  Result<ProcessResult> run(const Job& job) override {
    const std::scoped_lock lock(m_lab->m_mutex);
    m_lab->m_commands.push_back(job.argv);
    const auto runtime = m_lab->m_runtimes.find(fs::path(job.argv.front()).parent_path());
    if (runtime != m_lab->m_runtimes.end()) {
      return act_as_tool(runtime->second, job);
    }
    if (job.argv.front() == "false") {
      return ProcessResult{.code = 1};
    }
    return ProcessResult{.out = fmt::format("cpu: {} CPU\ncores: 4\n", Machine(m_transport).id())};
  }

private:
  FakeLab* m_lab;
  Transport m_transport;
};

FakeLab::FakeLab()
  : m_folder(temp_folder()),
    m_store(must(Store::open(m_folder.path() / "cache"))),
    m_out(must(OutputFolder::open(m_folder.path() / "out", {}))),
    m_env(*m_store, *m_store, *m_out, m_progress, {.machine = "the host"},
          [this](const Transport& transport) { return std::make_unique<FakeDevice>(*this, transport); }) {}

CaseStart FakeLab::case_on(const std::string& name, const FakeRuntime& runtime) {
  const fs::path folder = m_folder.path() / fmt::format("runtime{}", m_runtimes.size());
  m_runtimes[folder] = runtime;
  fs::create_directory(folder);
  const Runtime tools{.run_module = folder / "iree-run-module",
                      .benchmark_module = folder / "iree-benchmark-module"};
  must(write_file(tools.run_module, folder.string()));
  must(write_file(tools.benchmark_module, folder.string()));

  Case spec = must(read_bundle(test_data().parent_path() / "releases/0.1.0/bundle")).cases.front();
  spec.model.name = name;
  spec.limits.clear();
  spec.trace = TraceLevel::off;
  return {.spec = std::move(spec), .toolchain = {.runtime = tools}};
}

ResultSink FakeLab::sink() {
  return [this](std::size_t position, CaseResult result) {
    const std::scoped_lock lock(m_mutex);
    m_results.insert_or_assign(position, std::move(result));
  };
}

std::size_t FakeLab::count_commands(std::string_view with_word) const {
  return static_cast<std::size_t>(std::ranges::count_if(
    m_commands, [&](const Strings& command) { return contains(join(command, " "), with_word); }));
}

} // namespace paceline
