// Every parser but the capture readers, which have programs of their own. The variable PARSER chooses one.

#include "base/enum.hpp"
#include "diagnose/diagnose.hpp"
#include "diagnose/pass_log.hpp"
#include "exercise.hpp"
#include "formats/conformance_case.hpp"
#include "formats/conformance_config.hpp"
#include "formats/stored_results.hpp"
#include "formats/torch_models.hpp"
#include "iree/benchmark_json.hpp"
#include "iree/device_list.hpp"
#include "iree/flags/flag_files.hpp"
#include "iree/releases.hpp"
#include "iree/runtime_tools.hpp"
#include "iree/vmfb.hpp"
#include "legacy/commands.hpp"
#include "mlir/cut.hpp"
#include "mlir/dissolve.hpp"
#include "mlir/kernels.hpp"
#include "mlir/location.hpp"
#include "mlir/program.hpp"
#include "mlir/scan/declaration.hpp"
#include "mlir/scan/parameters.hpp"
#include "mlir/work/launches.hpp"
#include "mlir/work/work.hpp"
#include "plan/file/suite_file.hpp"
#include "plan/selection.hpp"
#include "plan/shard.hpp"
#include "record/bundle.hpp"
#include "report/render.hpp"
#include "stages/frontends/onnx.hpp"
#include "stages/prepare/fetch/download.hpp"
#include "tensor/archive.hpp"
#include "tensor/npy.hpp"
#include "trace/kernel_name.hpp"

#include <cstdio>

using namespace paceline;

namespace {

void require(bool holds) {
  if (!holds) {
    std::abort();
  }
}

fs::path as_file(const char* name, std::string_view content) {
  static const TempFolder folder = TempFolder::create(get_env("TMPDIR").value_or("/tmp")).value();
  require(write_file(folder / name, content).has_value());
  return folder / name;
}

Result<> suite(std::string_view text) {
  TRY(make_cases(TRY(parse_suite(text, "paceline.toml")), {}, {}));
  return {};
}

Result<> config(std::string_view text) {
  const ConformanceConfig before = TRY(parse_conformance_config(text, "config.json"));
  std::map<std::string, CaseLists> wanted{{"new", {CaseList::run_failures}}};
  if (!before.listed.empty()) {
    wanted[before.listed.begin()->first] = {};
  }
  // An edit never breaks a config.
  require(parse_conformance_config(TRY(with_lists(std::string(text), wanted)), "config.json").has_value());
  return {};
}

Result<> results(std::string_view text) {
  for (const Record& record : TRY(read_stored_runs(as_file("results.json", text)))) {
    for (const std::string& format : names_of<ReportFormat>()) {
      render(record, parse_enum<ReportFormat>(format).value_or(ReportFormat::text));
    }
  }
  return {};
}

Result<> bundle(std::string_view text) {
  TRY(bundle_to_text(TRY(read_bundle(as_file(k_bundle_file, text).parent_path()))));
  return {};
}

Result<> legacy(std::string_view text) {
  const fs::path file = as_file("config.json", text);
  dump_commands(read_execution_config(file).value_or(std::vector<LegacyDevice>()),
                read_compilation_config(file).value_or(std::vector<LegacyModule>()), "artifacts", "");
  return {};
}

Result<> torch_models(std::string_view text) {
  const fs::path folder = as_file("test.json", text).parent_path();
  TRY(convert_torch_models(folder, folder));
  return {};
}

Result<> flag_file(std::string_view text) {
  split_flags(text);
  as_file("model.mlir", "");
  TRY(read_conformance_case(as_file("run_module_io_flags.txt", text).parent_path()));
  return {};
}

Result<> words(std::string_view text) {
  ignore_error(parse_duration(text));
  ignore_error(parse_size(text));
  ignore_error(parse_fraction(text));
  ignore_error(parse_shard(text));
  ignore_error(parse_tag(text));
  ignore_error(address_of(text));
  wait_asked_in(text);
  parse_kernel_name(text);
  release_order(is_release(text) ? text : "");
  const Value value = TRY(parse_value(text));
  require(parse_value(to_string(value)).has_value());
  return {};
}

Result<> npy(std::string_view bytes) {
  TRY(read_npy(as_file("array.npy", bytes)));
  return {};
}

Result<> archive(std::string_view bytes) {
  const fs::path file = as_file(bytes.starts_with("IRPA") ? "values.irpa" : "values.safetensors", bytes);
  for (const ArchivedTensor& entry : TRY(list_archive(file))) {
    ignore_error(read_archived(file, entry, TRY(parse_tensor_type("4xf32"))));
  }
  return {};
}

Result<> module(std::string_view bytes) {
  exported_functions(bytes);
  TRY(inspect_module(as_file("model.vmfb", bytes)));
  return {};
}

Result<> source(std::string_view text) {
  const fs::path file = as_file("model.mlir", text);
  TRY(onnx_external_data(file));
  onnx_opset(file);
  TRY(parameters_loaded_by(file));
  for (const std::string& function : TRY(public_functions(file))) {
    example_inputs(parse_arguments(TRY(find_declaration(file, function)).value_or("")));
  }
  return {};
}

Result<> generic_form(std::string_view text) {
  const fs::path file = as_file("generic.mlir", text);
  const ir::Program program = TRY(ir::read_program(file));
  ir::dispatches_in(program.module);
  ir::with_kernels_dissolved(program.module);
  for (const auto& [name, kernel] : ir::kernel_functions(program.module)) {
    ir::work_of(*kernel, {3, 0, 1});
  }
  for (const std::string& function : ir::public_functions(program.module)) {
    ignore_error(ir::launches_of(program.module, function, {{2, 3}}));
    ignore_error(ir::tapped(program.module, function));
    const ir::Graph graph = TRY(ir::graph_of(program.module, function));
    ir::numbered(program.module, graph);
    ir::Piece piece;
    for (const ir::NodeId id : graph.operations()) {
      ir::layer_of(graph.nodes[id].op.location, "model.mlir");
      if (id % 3 != 0) {
        piece.operations.push_back(id);
      }
    }
    piece.results = graph.exits();
    ir::Cut made = ir::cut(program.module, graph, piece, ir::weights_of(graph, piece));
    ir::widen(made.module, "f32", "f64");
    TRY(ir::write_program(file.parent_path() / "cut.mlir", made.module, program));
  }
  return {};
}

Result<> tool_output(std::string_view text) {
  const ProcessResult process{.code = 1, .out = std::string(text), .err = std::string(text)};
  diagnose(process, text.size() % 2 == 0 ? ToolFamily::compiler : ToolFamily::runtime, "tool");
  compiler_diagnostics(text);
  last_pass_in(text);
  parse_help(process);
  parse_driver_list(text);
  parse_result_types(text);
  parse_peak_device_bytes(text);
  device_meant_by("vulkan://0", parse_device_dump(text));
  TRY(parse_repetitions(text));
  return {};
}

using Parser = Result<> (*)(std::string_view);

Parser chosen_parser() {
  const std::map<std::string, Parser> parsers{{"suite", suite},
                                              {"config", config},
                                              {"results", results},
                                              {"bundle", bundle},
                                              {"legacy", legacy},
                                              {"torch_models", torch_models},
                                              {"flag_file", flag_file},
                                              {"words", words},
                                              {"npy", npy},
                                              {"module", module},
                                              {"source", source},
                                              {"tool_output", tool_output},
                                              {"archive", archive},
                                              {"generic_form", generic_form}};
  const auto chosen = parsers.find(get_env("PARSER").value_or(""));
  if (chosen == parsers.end()) {
    for (const auto& [name, parser] : parsers) {
      std::puts(("PARSER=" + name).c_str());
    }
    std::exit(EXIT_FAILURE);
  }
  return chosen->second;
}

} // namespace

// NOLINTNEXTLINE(*-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const Parser parse = chosen_parser();
  ignore_error(parse(as_text(data, size)));
  return 0;
}
