#include "experiments/fault/slow_kernel.hpp"

#include "experiments/fault/cause/kernel.hpp"
#include "experiments/fault/layers.hpp"
#include "experiments/fault/reproducer.hpp"
#include "stages/measure/contender.hpp"
#include "stages/prepare/prepare.hpp"

namespace paceline {
namespace {

CaseStart start_of(const CaseRun& side, const Excerpt& excerpt, Clock::time_point deadline) {
  CaseStart start{.spec = side.spec(),
                  .toolchain = side.toolchain(),
                  .label = side.label() + "/reduced",
                  .deadline = deadline};
  start.spec.model = {.name = side.spec().model.name,
                      .source = excerpt.file.string(),
                      .function = excerpt.function,
                      .inputs = excerpt.inputs,
                      .parameters = side.prepared.call.parameters,
                      .modules = side.prepared.call.modules};
  start.spec.reference_build.reset();
  start.spec.trace = TraceLevel::off;
  return start;
}

// The ratio head / base. Fails unless head is shown to be slower.
Result<double> slowdown_of(const Inquest& inquest, const Excerpt& excerpt, const CaseRun& base) {
  Env& env = inquest.bench.env();
  std::vector<CaseRun> runs = start_runs({start_of(base, excerpt, inquest.bench.deadline()),
                                          start_of(inquest.run, excerpt, inquest.bench.deadline())},
                                         env);
  Contender before(runs.front());
  Contender after(runs.back());
  if (prepare(runs.front()) && prepare(runs.back()) && before.verify() && after.verify() &&
      Contender::align(before, after, Metric::latency)) {
    const Settings& settings = env.settings;
    PairedSampler pairs(Contender::samplers(before, after, Metric::latency),
                        {settings.threshold, settings.margin}, settings.budget, settings.seed);
    pairs.take_pairs_until([](const PairedTest& test) { return test.verdict() != Verdict::inconclusive; });
    if (pairs.test().verdict() == Verdict::slower) {
      return pairs.test().ratio();
    }
  }
  for (const CaseRun& run : runs) {
    if (const CaseFailed* const failed = run.failed()) {
      return bad_input("the kernel's operations fail alone: {}", failed->failure.message);
    }
  }
  return bad_input("the kernel's operations were not shown to be slower alone");
}

} // namespace

Result<> cut_out_slow_kernel(Inquest& inquest, const std::string& kernel, const CaseRun& base,
                             const std::string& repro_folder) {
  Specimen& head = inquest.bad;
  const std::vector<ir::Dispatch> dispatches = TRY(dispatches_of_model(inquest));
  const auto dispatch = std::ranges::find_if(
    dispatches, [&](const ir::Dispatch& one) { return one.kernel == kernel && !one.nodes.empty(); });
  if (dispatch == dispatches.end()) {
    return bad_input("no operation of the source leads to {}", kernel);
  }
  Flow flow = head.flow_for(Symptom::Kind::compile_failure);
  for (FlowNode& node : flow) {
    node.can_feed = node.can_feed && !node.is_constant;
  }
  const ir::Piece piece = piece_with(flow, {dispatch->nodes.begin(), dispatch->nodes.end()});
  if (piece.operations.empty()) {
    return bad_input("no operation of the source leads to {}", kernel);
  }
  // The piece is fed the model's real values, since indices and sizes must be in range.
  std::set<ir::NodeId> needed(piece.results.begin(), piece.results.end());
  for (const ir::Port port : head.cut(piece).arguments) {
    if (!head.values.at.contains(port)) {
      needed.insert(port.node);
    }
  }
  head.values.add(TRY(head.observe({needed.begin(), needed.end()}, inquest.bench)));
  const Excerpt reproducer = TRY(readable_excerpt(inquest, piece));
  Fault& fault = inquest.fault;
  fault.slowdown = TRY(slowdown_of(inquest, reproducer, base));
  fault.status = FaultStatus::located;
  fault.kernels = {kernel};
  fault.operations = describe_operations(inquest, piece.operations);
  const Recipe of_base = recipe_of(base, base.label());
  return write_reproducer(inquest, reproducer, repro_folder, &of_base);
}

} // namespace paceline
