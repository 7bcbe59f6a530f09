#pragma once

#include "record/case_result.hpp"
#include "report/document/document.hpp"

namespace paceline {

// Shortens kernels' names for people: decode$async_dispatch_12_matmul_8x8_f32 becomes 12:matmul_8x8_f32.
// Among the kernels of several functions, it becomes decode/12:matmul_8x8_f32. Any other name stays as it is.
class KernelLabels {
public:
  explicit KernelLabels(const Strings& kernels);
  // For the kernels of a case and of its base.
  explicit KernelLabels(const CaseResult& result);

  Span operator()(std::string_view kernel) const;

private:
  bool m_names_functions = false;
};

} // namespace paceline
