#include "mlir/operation.hpp"

#include <fmt/core.h>

namespace paceline::ir {
namespace {

// The printer writes a quote within a string as \22, so the next one ends it.
std::size_t end_of_string(std::string_view text, std::size_t opening) {
  return std::min(text.find('"', opening + 1), text.size());
}

std::string_view unquoted(std::string_view text) {
  const bool is_string = text.size() >= 2 && text.front() == '"' && text.back() == '"';
  return is_string ? text.substr(1, text.size() - 2) : text;
}

void add_symbols(std::string_view text, std::set<std::string>& symbols) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') {
      i = end_of_string(text, i);
    } else if (text.substr(i).starts_with("@\"")) {
      symbols.emplace(text.substr(i + 2, end_of_string(text, i + 1) - i - 2));
    } else if (text[i] == '@') {
      symbols.emplace(text.substr(i + 1, text.find_first_of(" ,:>)]}", i) - i - 1));
    }
  }
}

std::string type_list(const std::vector<Value>& values) {
  Strings types(values.size());
  std::ranges::transform(values, types.begin(), &Value::type);
  return join(types, ", ");
}

template <typename Op, typename Visit>
void visit_tree(Op& op, const Visit& visit) {
  visit(op);
  for (auto& region : op.regions) {
    for (auto& block : region) {
      for (auto& inner : block.operations) {
        visit_tree(inner, visit);
      }
    }
  }
}

} // namespace

std::size_t find_outside(std::string_view text, std::string_view part) {
  int depth = 0;
  int angles = 0; // counted only at depth 0, since inside other brackets > may be a comparison
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (depth == 0 && angles == 0 && text.substr(i).starts_with(part)) {
      return i;
    }
    const char c = text[i];
    if (c == '"') {
      i = end_of_string(text, i);
    } else if (c == '(' || c == '[' || c == '{') {
      ++depth;
    } else if (c == ')' || c == ']' || c == '}') {
      --depth;
    } else if (depth == 0 && c == '<') {
      ++angles;
    } else if (depth == 0 && c == '>' && (i == 0 || text[i - 1] != '-')) {
      --angles;
    }
  }
  return std::string_view::npos;
}

std::vector<std::string_view> split_outside(std::string_view list) {
  std::vector<std::string_view> items;
  while (!list.empty()) {
    const std::size_t comma = std::min(find_outside(list, ","), list.size());
    items.push_back(trim(list.substr(0, comma)));
    list.remove_prefix(std::min(comma + 1, list.size()));
  }
  return items;
}

std::string attribute(const Operation& op, std::string_view name) {
  for (const std::string* list : {&op.properties, &op.attributes}) {
    for (const std::string_view item : split_outside(*list)) {
      if (const auto parts = split_once(item, " = "); parts && parts->first == name) {
        return std::string(unquoted(parts->second));
      }
    }
  }
  return {};
}

void erase_attributes(Operation& op, std::string_view prefix) {
  Strings kept;
  for (const std::string_view item : split_outside(op.attributes)) {
    if (!item.starts_with(prefix)) {
      kept.emplace_back(item);
    }
  }
  op.attributes = join(kept, ", ");
}

void walk(const Operation& op, const std::function<void(const Operation&)>& visit) {
  visit_tree(op, visit);
}

void edit_all(Operation& op, const std::function<void(Operation&)>& edit) {
  visit_tree(op, edit);
}

void edit_values(Operation& op, const std::function<void(Value&)>& edit) {
  edit_all(op, [&](Operation& inner) {
    std::ranges::for_each(inner.results, edit);
    std::ranges::for_each(inner.operands, edit);
    for (Region& region : inner.regions) {
      for (Block& block : region) {
        std::ranges::for_each(block.arguments, edit);
      }
    }
  });
}

std::set<std::string> symbols_in(const Operation& op) {
  std::set<std::string> symbols;
  walk(op, [&](const Operation& inner) {
    add_symbols(inner.properties, symbols);
    add_symbols(inner.attributes, symbols);
  });
  return symbols;
}

Strings values_read_by(const Operation& op) {
  Strings read;
  std::set<std::string> own;
  const auto define = [&](const Value& value) { own.insert(value.name); };
  walk(op, [&](const Operation& inner) {
    std::ranges::transform(inner.operands, std::back_inserter(read), &Value::name);
    for (const Region& region : inner.regions) {
      for (const Block& block : region) {
        std::ranges::for_each(block.arguments, define);
      }
    }
    std::ranges::for_each(inner.results, define);
  });
  std::erase_if(read, [&](const std::string& name) { return own.contains(name); });
  return read;
}

const std::vector<Operation>& body_of(const Operation& op) {
  static const std::vector<Operation> nothing;
  return op.regions.empty() || op.regions.front().empty() ? nothing : op.regions.front().front().operations;
}

bool is_function(const Operation& op) {
  return op.name == "func.func" || op.name == "util.func";
}

const Operation* find_symbol(const Operation& module, std::string_view name) {
  const std::vector<Operation>& body = body_of(module);
  const auto found = std::ranges::find_if(body, [&](const Operation& op) {
    return (contains(op.properties, name) || contains(op.attributes, name)) &&
           attribute(op, "sym_name") == name;
  });
  return found == body.end() ? nullptr : &*found;
}

Operation function_like(const Operation& like, Block block, std::vector<Value> results) {
  Operation function{.name = like.name,
                     .properties = fmt::format(R"(function_type = ({}) -> ({}), sym_name = "{}")",
                                               type_list(block.arguments), type_list(results),
                                               attribute(like, "sym_name")),
                     .attributes = like.attributes};
  // These describe the old signature.
  for (const char* prefix : {"iree.abi.", "iree.reflection", "tf.", "tf_saved_model."}) {
    erase_attributes(function, prefix);
  }
  block.label = block.arguments.empty() ? "" : "^bb0";
  block.operations.push_back(
    {.name = replace_all(like.name, ".func", ".return"), .operands = std::move(results)});
  function.regions = {{std::move(block)}};
  return function;
}

} // namespace paceline::ir
