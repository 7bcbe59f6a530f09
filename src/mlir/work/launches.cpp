#include "mlir/work/launches.hpp"

namespace paceline::ir {
namespace {

// From "[@executable::@variant::@kernel]", or from a plain "@function".
std::string last_symbol(std::string_view reference) {
  const std::vector<std::string_view> words = split_words(reference, "[]@\"");
  return words.empty() ? "" : std::string(words.back());
}

class Caller {
public:
  explicit Caller(const Operation& module) {
    for (const Operation& op : body_of(module)) {
      if (is_function(op) && !body_of(op).empty()) {
        m_functions[attribute(op, "sym_name")] = &op;
      }
    }
  }

  Result<std::vector<Launch>> launches_of(const std::string& name, const std::vector<Shape>& arguments) {
    if (!m_functions.contains(name)) {
      return fail(ErrorKind::error, "the compiled module has no function {}", name);
    }
    Sizes sizes;
    const std::vector<Value>& own = arguments_of(name);
    for (std::size_t i = 0; i < std::min(own.size(), arguments.size()); ++i) {
      sizes.set_shape(own[i], arguments[i]);
    }
    TRY(enter(name, sizes, true));
    return std::move(m_launches);
  }

private:
  const std::vector<Value>& arguments_of(const std::string& function) const {
    return m_functions.at(function)->regions.front().front().arguments;
  }

  Result<> enter(const std::string& function, Sizes& sizes, bool happens_once) {
    constexpr std::size_t k_deepest = 20;
    if (has(m_stack, function) || m_stack.size() == k_deepest) {
      return fail(ErrorKind::error, "{} calls itself, or lies more than {} calls deep", function, k_deepest);
    }
    m_stack.push_back(function);
    TRY(visit_regions(*m_functions.at(function), sizes, happens_once));
    m_stack.pop_back();
    return {};
  }

  Result<> visit_regions(const Operation& parent, Sizes& sizes, bool happens_once) {
    for (const Region& region : parent.regions) {
      for (const Block& block : region) {
        for (const Operation& op : block.operations) {
          TRY(visit(op, sizes, happens_once && &block == &region.front()));
        }
      }
    }
    return {};
  }

  Result<> visit(const Operation& op, Sizes& sizes, bool happens_once) {
    constexpr std::size_t k_most_steps = 5'000'000;
    if (++m_steps > k_most_steps) {
      return fail(ErrorKind::error, "one call takes more than {} steps on the host", k_most_steps);
    }
    sizes.follow(op);
    if (op.name == "stream.cmd.dispatch") {
      Launch& launch = m_launches.emplace_back(
        Launch{last_symbol(attribute(op, "entry_points")), {}, op.location, happens_once});
      for (const Value& constant : operand_group(op, 1)) {
        launch.constants.push_back(sizes.integer(constant));
      }
    } else if (op.name.ends_with(".call")) {
      return call(op, sizes, happens_once);
    }
    return visit_regions(op, sizes, happens_once && op.name.starts_with("stream."));
  }

  Result<> call(const Operation& op, const Sizes& sizes, bool happens_once) {
    const std::string callee = last_symbol(attribute(op, "callee"));
    if (!m_functions.contains(callee)) {
      return {};
    }
    Sizes inside;
    const std::vector<Value>& arguments = arguments_of(callee);
    for (std::size_t i = 0; i < std::min(arguments.size(), op.operands.size()); ++i) {
      inside.set_integer(arguments[i], sizes.integer(op.operands[i]));
      inside.set_shape(arguments[i], sizes.shape(op.operands[i]));
    }
    return enter(callee, inside, happens_once);
  }

  std::map<std::string, const Operation*> m_functions;
  Strings m_stack;
  std::size_t m_steps = 0;
  std::vector<Launch> m_launches;
};

} // namespace

Result<std::vector<Launch>> launches_of(const Operation& module, std::string_view function,
                                        const std::vector<Shape>& arguments) {
  return Caller(module).launches_of(std::string(function), arguments);
}

std::map<std::string, const Operation*> kernel_functions(const Operation& module) {
  std::map<std::string, const Operation*> functions;
  walk(module, [&](const Operation& op) {
    if (op.name == "func.func") {
      functions.emplace(attribute(op, "sym_name"), &op);
    }
  });
  return functions;
}

} // namespace paceline::ir
