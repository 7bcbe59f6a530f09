#include "iree/probe_module.hpp"

#include <fmt/core.h>

namespace paceline {
namespace {

// Independent chains of multiply-adds hide the latency of each one, and ten still fit into 16 registers.
ProbeFunction arithmetic(std::uint64_t elements) {
  constexpr std::uint64_t k_chains = 10;
  constexpr std::uint64_t k_links = 64;
  std::string body;
  for (std::uint64_t chain = 0; chain < k_chains; ++chain) {
    body += fmt::format("%start{0} = arith.constant {1}.0 : f32\n%v0_{0} = arith.addf %a, %start{0} : f32\n",
                        chain, chain + 1);
  }
  for (std::uint64_t i = 0; i < k_links * k_chains; ++i) {
    body += fmt::format("%v{0}_{2} = math.fma %v{1}_{2}, %b, %a : f32\n", (i / k_chains) + 1, i / k_chains,
                        i % k_chains);
  }
  for (std::uint64_t chain = 0; chain < k_chains; ++chain) {
    body += fmt::format("%sum{} = arith.addf {}, %v{}_{} : f32\n", chain + 1,
                        chain == 0 ? "%b" : fmt::format("%sum{}", chain), k_links, chain);
  }
  return {.name = "arithmetic",
          .inputs = Strings(2, fmt::format("{}xf32=0.5", elements)),
          .amount = elements * k_chains * 2 * (k_links + 1),
          .source =
            fmt::format(R"(func.func @arithmetic(%x: {0}, %y: {0}) -> {0} {{
%empty = tensor.empty() : {0}
%result = linalg.generic {{indexing_maps = [{1}, {1}, {1}], iterator_types = ["parallel"]}}
  ins(%x, %y : {0}, {0}) outs(%empty : {0}) {{
^bb0(%a: f32, %b: f32, %unused: f32):
{2}linalg.yield %sum{3} : f32
}} -> {0}
return %result : {0}
}}
)",
                        fmt::format("tensor<{}xf32>", elements), "affine_map<(i) -> (i)>", body, k_chains)};
}

// Kernels mostly read, and reading is faster than writing, so each pass sums seven vectors into an eighth.
// Each pass is an explicit dispatch, so that the compiler cannot fuse them.
ProbeFunction traffic(std::uint64_t working_set, std::uint64_t passes) {
  constexpr std::uint64_t k_vectors = 7;
  const std::uint64_t elements = working_set / sizeof(float) / (k_vectors + 1);
  const std::string type = fmt::format("tensor<{}xf32>", elements);
  const std::string name = fmt::format("traffic_{}", working_set);
  std::string source = fmt::format("func.func @{}(%pass0: {}", name, type);
  for (std::uint64_t i = 1; i < k_vectors; ++i) {
    source += fmt::format(", %x{}: {}", i, type);
  }
  source += fmt::format(") -> {} {{\n", type);
  for (std::uint64_t pass = 0; pass < passes; ++pass) {
    source += fmt::format("%pass{} = flow.dispatch.region -> ({}) {{\n", pass + 1, type);
    std::string sum = fmt::format("%pass{}", pass);
    for (std::uint64_t i = 1; i < k_vectors; ++i) {
      source += fmt::format("%sum{0} = arith.addf {1}, %x{0} : {2}\n", i, sum, type);
      sum = fmt::format("%sum{}", i);
    }
    source += fmt::format("flow.return {} : {}\n}}\n", sum, type);
  }
  return {.name = name,
          .inputs = Strings(k_vectors, fmt::format("{}xf32=0.5", elements)),
          .amount = working_set * passes,
          .working_set = working_set,
          .source = source + fmt::format("return %pass{} : {}\n}}\n", passes, type)};
}

} // namespace

std::vector<ProbeFunction> probe_functions(std::uint64_t elements) {
  constexpr std::uint64_t k_kib = 1024;
  constexpr std::uint64_t k_mib = k_kib * k_kib;
  return {arithmetic(elements), traffic(256 * k_kib, 24), traffic(2 * k_mib, 8), traffic(16 * k_mib, 4),
          traffic(128 * k_mib, 2)};
}

} // namespace paceline
