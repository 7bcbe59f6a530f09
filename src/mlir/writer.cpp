#include "mlir/program.hpp"

#include <fstream>

namespace paceline::ir {
namespace {

std::string list_of(const std::vector<Value>& values, std::string Value::* part) {
  Strings items(values.size());
  std::ranges::transform(values, items.begin(), part);
  return join(items, ", ");
}

std::string unless_empty(std::string_view opening, std::string_view inside, std::string_view closing) {
  return inside.empty() ? "" : fmt::format("{}{}{}", opening, inside, closing);
}

void print(const Operation& op, const std::string& indent, std::string& text) {
  text +=
    fmt::format(R"({}{}"{}"({}){}{})", indent, unless_empty("", list_of(op.results, &Value::name), " = "),
                op.name, list_of(op.operands, &Value::name), unless_empty("[", op.successors, "]"),
                unless_empty(" <{", op.properties, "}>"));
  for (const Region& region : op.regions) {
    text += &region == op.regions.data() ? " ({\n" : indent + "}, {\n";
    for (const Block& block : region) {
      Strings arguments(block.arguments.size());
      std::ranges::transform(block.arguments, arguments.begin(),
                             [](const Value& value) { return value.name + ": " + value.type; });
      text += unless_empty(indent, block.label, unless_empty("(", join(arguments, ", "), ")") + ":\n");
      for (const Operation& inner : block.operations) {
        print(inner, indent + "  ", text);
      }
    }
  }
  text += fmt::format("{}{} : ({}) -> ({}){}\n", op.regions.empty() ? "" : indent + "})",
                      unless_empty(" {", op.attributes, "}"), list_of(op.operands, &Value::type),
                      list_of(op.results, &Value::type), unless_empty(" loc(", op.location, ")"));
}

Result<std::string> resources_for(std::string_view text, const Program& origin) {
  constexpr std::string_view k_use = "dense_resource<";
  std::set<std::string> entries;
  for (auto use = split_once(text, k_use); use; use = split_once(use->second, k_use)) {
    const std::string key(use->second.substr(0, find_outside(use->second, ">")));
    if (const auto resource = origin.resources.find(key); resource != origin.resources.end()) {
      entries.insert(fmt::format("      {}: {}", key, resource->second));
    } else if (key != "__elided__") {
      return bad_input("it lacks the data of dense_resource<{}>", key);
    }
  }
  return unless_empty("{-#\n  dialect_resources: {\n    builtin: {\n",
                      join({entries.begin(), entries.end()}, ",\n"), "\n    }\n  }\n#-}\n");
}

Result<> copy_blob(const Blob& blob, const fs::path& from, std::ostream& to) {
  constexpr std::uint64_t k_at_once = 1U << 22U;
  for (std::uint64_t done = 0; done < blob.size; done += k_at_once) {
    to << TRY(read_range(from, blob.start + done, std::min(k_at_once, blob.size - done)));
  }
  return {};
}

} // namespace

std::string to_text(const Operation& op) {
  std::string text;
  print(op, "", text);
  return text;
}

Result<> write_program(const fs::path& file, const Operation& module, const Program& origin) {
  std::string text = to_text(module);
  text += TRY(resources_for(text, origin));
  std::ofstream out(file, std::ios::binary);
  const std::vector<std::string_view> parts = split(text, k_blob_mark);
  out << parts.front();
  for (std::size_t i = 1; i < parts.size(); ++i) {
    const std::string_view digits = parts[i].substr(0, parts[i].find('"'));
    const std::size_t number = parse_number<std::size_t>(digits).value_or(origin.blobs.size());
    if (number >= origin.blobs.size()) {
      return bad_input("its generic form has a control character");
    }
    TRY(copy_blob(origin.blobs[number], origin.file, out));
    out << parts[i].substr(digits.size());
  }
  if (!out.flush()) {
    return file_error("write", file, errno);
  }
  return {};
}

} // namespace paceline::ir
