#include "trace/kernel_table.hpp"

namespace paceline {
namespace {

Duration time_covered(std::vector<const Dispatch*> dispatches) {
  std::ranges::sort(dispatches, {}, &Dispatch::start);
  Duration covered{};
  Duration reached = Duration::min();
  for (const Dispatch* dispatch : dispatches) {
    const Duration from = std::max(dispatch->start, reached);
    reached = std::max(reached, dispatch->start + dispatch->span);
    covered += reached - from;
  }
  return covered;
}

} // namespace

KernelTable kernel_table(const Capture& capture, const IterationFilter& keep) {
  KernelTable table;
  for (std::uint32_t iteration = 0; iteration < capture.iterations; ++iteration) {
    table.iterations += !keep || keep(iteration) ? 1U : 0U;
  }
  for (const std::string& name : capture.kernels) {
    table.rows.push_back({.name = name});
  }
  std::vector<const Dispatch*> kept;
  for (const Dispatch& dispatch : capture.dispatches) {
    if (!keep || keep(dispatch.iteration)) {
      KernelRow& row = table.rows[dispatch.kernel];
      ++row.count;
      row.total += dispatch.span;
      row.busy += dispatch.busy;
      kept.push_back(&dispatch);
    }
  }
  std::erase_if(table.rows, [](const KernelRow& row) { return row.count == 0; });
  std::ranges::stable_sort(table.rows, std::greater(), &KernelRow::total);
  table.in_kernels = time_covered(std::move(kept));
  return table;
}

} // namespace paceline
