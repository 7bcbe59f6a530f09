#include "stages/roofline/count.hpp"

#include "base/hash.hpp"
#include "iree/flags/compiler_flags.hpp"
#include "iree/flags/inspection_flags.hpp"
#include "mlir/location.hpp"
#include "mlir/program.hpp"
#include "mlir/work/launches.hpp"
#include "stages/prepare/prepare.hpp"
#include "stages/prepare/reprint.hpp"

namespace paceline {
namespace {

// The case's module as it is just before code is generated for its kernels, without its weights.
Result<ir::Program> kernel_sources(const CaseRun& run, const Deadline& deadline) {
  CompileRequest request = compile_request_of(run);
  if (is_compiled(run.spec().model) || !request.compiler) {
    return bad_input("counting needs the model's source, and this is a compiled module");
  }
  request.flags = merge_flags(request.flags.only(std::not_fn(is_dump_flag)), flags_to_print_kernel_sources());
  request.deadline = deadline;
  Env& env = run.env();
  const EntryMaker make = [&](const fs::path& draft) -> Result<Json> {
    const CompilerOutput output = TRY(run_compiler(request, env));
    TRY(output.outcome);
    const TempFolder printed =
      TRY(reprint(*request.compiler, output.folder / k_module_name, Form::generalized, deadline, env));
    TRY(move_file(printed / k_module_name, draft / k_source_name));
    return Json();
  };
  // Sources that differ only in their locations may give the same module, so the key covers the source too.
  const std::string key = Hasher()
                            .fields({"kernel sources 1", request.compiler->identity,
                                     run.prepared.module.sha256, TRY(env.cache.digest(request.source))})
                            .finish();
  return ir::read_program(TRY(env.artifacts.find_or_make(Section::generated, key, make)).folder /
                          k_source_name);
}

// For each function and argument shapes, how often one call of the model calls it.
using FunctionCalls = std::map<std::pair<std::string, std::vector<ir::Shape>>, double>;

FunctionCalls function_calls_in(const Call& call) {
  std::vector<ir::Shape> shapes;
  shapes.reserve(call.inputs.size());
  for (const Value& input : call.inputs) {
    shapes.emplace_back(input.type.shape.begin(), input.type.shape.end());
  }
  if (!call.sequence) {
    return {{{call.function, shapes}, 1}};
  }
  FunctionCalls calls;
  for (const auto& [function, operands] : call.sequence->steps) {
    std::vector<ir::Shape> own;
    own.reserve(operands.size());
    for (const std::size_t operand : operands) { // the shape of an earlier result is not known
      own.push_back(operand < shapes.size() ? shapes[operand] : ir::Shape());
    }
    ++calls[{function, std::move(own)}];
  }
  return calls;
}

void add_scaled(ir::Work& sum, const ir::Work& work, double times) {
  for (const auto figure : {&ir::Work::flops, &ir::Work::f32_flops, &ir::Work::bytes}) {
    const std::optional<double>& more = work.*figure;
    std::optional<double>& total = sum.*figure;
    total = total && more ? std::optional(*total + (times * *more)) : std::nullopt;
  }
}

// What the code says of a kernel, before the profile says how often it really ran.
struct Tally {
  ir::Work sum{0, 0, 0};
  double launches = 0;
  ir::Work first;
  bool are_alike = true;
  bool is_straight = true; // so the count of launches is the true one
  Strings locations;

  void add(const ir::Launch& launch, const ir::Operation& kernel, double times) {
    const ir::Work work = ir::work_of(kernel, launch.constants);
    locations.push_back(launch.location);
    if (launches == 0) {
      first = work;
      // Identical dispatches share a kernel, whose locations are those of the first dispatch.
      append(locations, ir::locations_of_arithmetic(kernel));
    }
    add_scaled(sum, work, times);
    launches += times;
    are_alike = are_alike && work == first;
    is_straight = is_straight && launch.happens_once;
  }

  ir::Work work_in(const std::optional<double>& calls) const {
    if (is_straight && calls.value_or(launches) == launches) {
      return sum;
    }
    ir::Work work{0, 0, 0};
    add_scaled(work, are_alike && calls ? first : ir::Work(), calls.value_or(0));
    return work;
  }
};

// The framework's names if there are any, and else lines of the MLIR.
Strings layers_at(const Strings& locations, const CaseRun& run) {
  const fs::path& source = run.prepared.source.file;
  const std::string own_file = fixed_source_name(source);
  const bool is_users_file = source == run.prepared.model.source;
  const std::string file = is_users_file ? file_name_of(run.spec().model.source).string() : own_file;
  Strings names;
  Strings lines;
  std::set<std::string> seen;
  for (const std::string& location : locations) {
    if (location.starts_with("callsite(unknown")) { // it says no more than which function this is
      continue;
    }
    if (const auto name = ir::layer_of(location, own_file)) {
      if (seen.insert(*name).second) {
        names.push_back(*name);
      }
    } else if (const auto line = ir::line_in(location, own_file)) {
      if (const std::string place = fmt::format("{}:{}", file, *line); seen.insert(place).second) {
        lines.push_back(place);
      }
    }
  }
  return names.empty() ? lines : names;
}

} // namespace

Result<std::vector<CountedKernel>> count_kernels(const CaseRun& run, const std::vector<KernelTime>& kernels,
                                                 const Deadline& deadline) {
  const ir::Program program = TRY(kernel_sources(run, deadline));
  const auto functions = ir::kernel_functions(program.module);
  std::map<std::string, Tally> tallies;
  for (const auto& [call, times] : function_calls_in(run.prepared.call)) {
    for (const ir::Launch& launch : TRY(ir::launches_of(program.module, call.first, call.second))) {
      if (const auto function = functions.find(launch.kernel); function != functions.end()) {
        tallies[launch.kernel].add(launch, *function->second, times);
      }
    }
  }
  std::vector<CountedKernel> counted(kernels.size());
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    if (const auto found = tallies.find(kernels[i].name); found != tallies.end()) {
      const Tally& tally = found->second;
      counted[i] = {tally.work_in(kernels[i].calls), kernels[i].calls.value_or(tally.launches),
                    layers_at(tally.locations, run)};
    }
  }
  return counted;
}

} // namespace paceline
