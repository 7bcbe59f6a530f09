#include "mlir/work/work.hpp"

#include "mlir/work/affine.hpp"

#include <cmath>

namespace paceline::ir {
namespace {

// NaN, so that it propagates through every sum and product.
constexpr double k_unknown = std::numeric_limits<double>::quiet_NaN();

// A maximum, a subtraction, an exponential, an addition and a division.
constexpr double k_flops_of_softmax = 5;

using Ranges = std::map<std::string, Integer>; // of loops, by names such as d0

std::optional<double> if_known(double figure) {
  return std::isfinite(figure) ? std::optional(figure) : std::nullopt;
}

double count_in(const Shape& shape) {
  double count = 1;
  for (const Integer& size : shape) {
    count *= size ? static_cast<double>(*size) : k_unknown;
  }
  return count;
}

double iterations_of(const Ranges& ranges) {
  Shape sizes;
  for (const auto& [name, size] : ranges) {
    sizes.push_back(size);
  }
  return count_in(sizes);
}

double bytes_per_element(std::string_view type) {
  const unsigned bits = element_bits(type);
  return bits == 1 ? 1 : bits / 8.0;
}

bool matches(const Operation& op, std::string_view patterns) {
  return std::ranges::any_of(split_words(patterns),
                             [&](std::string_view pattern) { return glob_match(pattern, op.name); });
}

// Conversions, selects and index arithmetic count as no flops.
double flops_of_scalar(const Operation& op) {
  if (!matches(op, "arith.* math.* complex.*") || op.operands.empty() ||
      op.operands.front().type == "index" ||
      matches(op, "arith.ext* arith.trunc* arith.*cast* arith.select arith.?itofp arith.fpto?i")) {
    return 0;
  }
  return op.name == "math.fma" ? 2 : 1;
}

bool only_moves(const Operation& op) {
  return matches(op, "*.pack *.unpack *.fill *_ext.im2col *_ext.map_*");
}

// Anything else is bookkeeping, such as a constant or a reshape.
bool may_compute(const Operation& op) {
  return contains(op.name, "linalg") || matches(op, "iree_codegen.* iree_gpu.* vector.* scf.* memref.*");
}

class Counter {
public:
  Work count(const Operation& kernel, const std::vector<Integer>& constants) {
    for (const Operation& op : body_of(kernel)) {
      m_sizes.follow(op);
      if (op.name == "hal.interface.constant.load" && op.results.size() == 1) {
        const std::string ordinal = attribute(op, "ordinal");
        const auto position = parse_number<std::size_t>(ordinal.substr(0, ordinal.find(' ')));
        m_sizes.set_integer(op.results.front(),
                            position && *position < constants.size() ? constants[*position] : Integer());
      } else {
        add(op);
      }
    }
    double bytes = m_stored;
    for (const auto& [name, size] : m_loaded) {
      const double needed = m_needed[name];
      bytes += std::isnan(needed) || std::isnan(size) ? k_unknown : std::min(size, needed);
    }
    if (bytes == 0) { // the kernel accesses memory in a way that is not modelled
      return {};
    }
    return {if_known(m_flops), if_known(m_f32_flops), if_known(bytes)};
  }

private:
  double bytes_of(const Value& tensor) const {
    return count_in(m_sizes.shape(tensor)) * bytes_per_element(tensor.type);
  }

  void add(const Operation& op) {
    if (op.name.ends_with("dispatch.tensor.load") && !op.results.empty()) {
      m_loaded[op.results.front().name] = bytes_of(op.results.front());
    } else if (op.operands.empty()) {
      return;
    } else if (op.name.ends_with("dispatch.tensor.store")) {
      add_store(op);
    } else if (op.name == "iree_linalg_ext.scatter" && !op.results.empty()) {
      add_scatter(op);
    } else if (op.name == "iree_linalg_ext.gather") {
      need_all(std::span(op.operands).subspan(1));
      m_needed[op.operands.front().name] += bytes_of(op.operands.back());
    } else if (op.name == "tensor.extract") {
      m_needed[op.operands.front().name] += bytes_per_element(op.operands.front().type);
    } else if (op.name == "tensor.extract_slice" && !op.results.empty()) {
      m_needed[op.operands.front().name] += bytes_of(op.results.front());
    } else {
      need_all(op.operands);
      add_computation(op);
    }
  }

  void need_all(std::span<const Value> tensors) {
    for (const Value& tensor : tensors) {
      m_needed[tensor.name] = std::numeric_limits<double>::infinity();
    }
  }

  void add_store(const Operation& op) {
    const Value& tensor = op.operands.front();
    if (m_scattered.contains(tensor.name)) {
      return;
    }
    need_all({&tensor, 1});
    m_stored +=
      count_in(m_sizes.shape_with(tensor.type, operand_group(op, 4))) * bytes_per_element(tensor.type);
  }

  // A scatter updates its destination in place, as with a KV cache, so only the updates count as stored.
  void add_scatter(const Operation& op) {
    need_all(std::span(op.operands).first(op.operands.size() - 1));
    m_scattered.insert(op.results.front().name);
    m_stored += bytes_of(op.operands.front());
    add_loop(op, count_in(m_sizes.shape(op.operands.front())));
  }

  void add_computation(const Operation& op) {
    if (op.name == "linalg.generic") {
      add_loop(op, iterations_of(ranges_of(op)));
    } else if (op.name == "linalg.softmax") {
      add_flops(op, k_flops_of_softmax * count_in(m_sizes.shape(op.operands.front())));
    } else if (op.name == "iree_linalg_ext.attention" && op.operands.size() > 3) {
      add_attention(op);
    } else if (may_compute(op) && !only_moves(op)) {
      add_flops(op, k_unknown);
      if (matches(op, "scf.* memref.*")) {
        m_stored = k_unknown;
      }
    }
  }

  // Counts `body` `iterations` times. For a tensor.extract, only the extracted elements count as read.
  void add_loop(const Operation& body, double iterations) {
    walk(body, [&](const Operation& op) {
      if (op.name == "tensor.extract" && !op.operands.empty()) {
        m_needed[op.operands.front().name] += iterations * bytes_per_element(op.operands.front().type);
      } else if (matches(op, "scf.for scf.while")) {
        add_flops(body, k_unknown);
      } else if (flops_of_scalar(op) > 0) {
        add_flops(body, iterations * flops_of_scalar(op));
      }
    });
  }

  // Its operands are the query, the key and the value, and the last is its output.
  void add_attention(const Operation& op) {
    const Ranges all = ranges_of(op);
    const Ranges first = ranges_of(op, {0, 1});
    const Ranges second = ranges_of(op, {2, op.operands.size() - 1});
    Ranges scores = all;
    std::erase_if(scores, [&](const auto& range) {
      return !first.contains(range.first) || !second.contains(range.first);
    });
    add_flops(op, (2 * iterations_of(first)) + (k_flops_of_softmax * iterations_of(scores)) +
                    (2 * iterations_of(second)));
  }

  void add_flops(const Operation& op, double flops) {
    unsigned narrowest = UINT32_MAX;
    for (const Value& operand : op.operands) {
      narrowest = std::min(narrowest, element_bits(operand.type));
    }
    m_flops += flops;
    m_f32_flops += flops * std::clamp(narrowest, 8U, 32U) / 32;
  }

  // The trip counts of the loops that index `operands`, or of all loops if it is empty. A loop's count is the
  // size of any axis that it alone indexes.
  Ranges ranges_of(const Operation& op, const std::vector<std::size_t>& operands = {}) const {
    const std::string list = attribute(op, "indexing_maps");
    const std::vector<std::string_view> maps =
      list.size() > 2 ? split_outside(std::string_view(list).substr(1, list.size() - 2))
                      : std::vector<std::string_view>();
    if (maps.size() != op.operands.size()) {
      return {{"", std::nullopt}};
    }
    Ranges lengths;
    Ranges ranges;
    for (std::size_t i = 0; i < maps.size(); ++i) {
      const Shape shape = m_sizes.shape(op.operands[i]);
      const std::vector<std::string_view> axes = results_of_map(maps[i]);
      for (std::size_t axis = 0; axis < std::min(axes.size(), shape.size()); ++axis) {
        if (shape[axis]) {
          lengths[std::string(axes[axis])] = shape[axis];
        }
        for (const std::string_view word : split_words(axes[axis], " ()-")) {
          if (word.starts_with('d') && (operands.empty() || has(operands, i))) {
            ranges.try_emplace(std::string(word));
          }
        }
      }
    }
    for (auto& [name, length] : ranges) {
      length = lengths[name];
    }
    return ranges;
  }

  Sizes m_sizes;
  double m_flops = 0;
  double m_f32_flops = 0;
  double m_stored = 0;
  std::map<std::string, double> m_loaded; // the bytes of each tensor that it loads
  std::map<std::string, double> m_needed; // an upper bound on the bytes used of each tensor
  std::set<std::string> m_scattered;
};

} // namespace

Work work_of(const Operation& kernel, const std::vector<Integer>& constants) {
  return Counter().count(kernel, constants);
}

Strings locations_of_arithmetic(const Operation& kernel) {
  Strings locations;
  for (const Operation& outer : body_of(kernel)) {
    if (outer.regions.empty()) {
      continue;
    }
    walk(outer, [&](const Operation& op) {
      if (flops_of_scalar(op) > 0) {
        locations.push_back(op.location);
      }
    });
  }
  return locations;
}

} // namespace paceline::ir
