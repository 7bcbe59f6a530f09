#include "report/parts/kernel_labels.hpp"

#include "trace/kernel_name.hpp"

#include <set>

namespace paceline {
namespace {

Strings kernels_of_both_sides(const CaseResult& result) {
  Strings names;
  for (const CaseResult* side : {result.base(), &result}) {
    if (side != nullptr) {
      std::ranges::transform(side->kernels, std::back_inserter(names), &KernelTime::name);
    }
  }
  return names;
}

} // namespace

KernelLabels::KernelLabels(const Strings& kernels) {
  std::set<std::string> functions;
  for (const std::string& kernel : kernels) {
    functions.insert(parse_kernel_name(kernel).function);
  }
  functions.erase("");
  m_names_functions = functions.size() > 1;
}

KernelLabels::KernelLabels(const CaseResult& result) : KernelLabels(kernels_of_both_sides(result)) {}

Span KernelLabels::operator()(std::string_view kernel) const {
  const KernelName name = parse_kernel_name(kernel);
  if (name.function.empty() || !name.number || name.description.empty()) {
    return {std::string(kernel)};
  }
  return {
    fmt::format("{}{}:{}", m_names_functions ? name.function + "/" : "", *name.number, name.description),
    Tone::literal};
}

} // namespace paceline
