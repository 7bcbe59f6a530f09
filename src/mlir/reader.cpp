#include "base/units.hpp"
#include "mlir/aliases.hpp"
#include "mlir/program.hpp"

namespace paceline::ir {
namespace {

constexpr std::size_t k_none = std::string_view::npos;

// Collects a file's text block by block, replacing each long string with the number of a Blob.
class Skeleton {
public:
  void add(std::string_view block) {
    while (!block.empty()) {
      const std::size_t quote = std::min(block.find('"'), block.size());
      m_position += quote;
      if (!m_string_start || m_position - *m_string_start <= k_longest_string) {
        text += block.substr(0, quote);
      }
      if (quote < block.size()) {
        add_quote();
      }
      block.remove_prefix(std::min(quote + 1, block.size()));
    }
  }

  std::string text;
  std::vector<Blob> blobs;

private:
  static constexpr std::uint64_t k_longest_string = 1024;

  void add_quote() {
    if (m_string_start && m_position - *m_string_start > k_longest_string) {
      text.resize(text.rfind('"') + 1);
      text += fmt::format("{}{}", k_blob_mark, blobs.size());
      blobs.push_back({*m_string_start, m_position - *m_string_start});
    }
    text += '"';
    ++m_position;
    m_string_start = m_string_start ? std::nullopt : std::optional(m_position);
  }

  std::uint64_t m_position = 0;
  std::optional<std::uint64_t> m_string_start;
};

// "%3#1" becomes "%v3.1", which can also name an argument.
std::string plain_name(std::string_view name) {
  const bool is_number = name.size() > 1 && std::isdigit(static_cast<unsigned char>(name[1])) != 0;
  return replace_all(is_number ? fmt::format("%v{}", name.substr(1)) : std::string(name), "#", ".");
}

bool skip(std::string_view& text, std::string_view start) {
  const bool is_there = text.starts_with(start);
  text.remove_prefix(is_there ? start.size() : 0);
  return is_there;
}

// Consumes a bracketed prefix of `text` and returns its content. Without one, returns "" and consumes
// nothing.
std::string_view take_between(std::string_view& text, std::string_view opening, std::string_view closing) {
  if (!text.starts_with(opening)) {
    return {};
  }
  const std::size_t size = find_outside(text.substr(opening.size()), closing);
  if (size == k_none) {
    return {};
  }
  const std::string_view inside = text.substr(opening.size(), size);
  text.remove_prefix(opening.size() + size + closing.size());
  return inside;
}

bool give_types(std::vector<Value>& values, const std::vector<std::string_view>& types) {
  for (std::size_t i = 0; i < std::min(values.size(), types.size()); ++i) {
    values[i].type = types[i];
  }
  return values.size() == types.size();
}

class Parser {
public:
  explicit Parser(std::string_view text) : m_lines(split_lines(text)) {}

  Result<Program> parse() {
    Program program{TRY(parse_operation(0))};
    if (program.module.name != "builtin.module") {
      return unexpected("a module");
    }
    while (m_next < m_lines.size()) {
      const std::string_view line = next_line();
      if (const std::size_t colon = find_outside(line, ": \""); colon != k_none) {
        program.resources[std::string(line.substr(0, colon))] =
          line.substr(colon + 2, line.rfind('"') - colon - 1);
      }
    }
    return program;
  }

private:
  std::string_view peek() const { return m_next < m_lines.size() ? trim(m_lines[m_next]) : ""; }

  std::string_view next_line() {
    const std::string_view line = peek();
    ++m_next;
    return line;
  }

  Failed unexpected(std::string_view what) const {
    return bad_input("line {} of its generic form is not {}", m_next, what);
  }

  Result<std::vector<Value>> parse_results(std::string_view& line) const {
    std::vector<Value> results;
    const auto parts = line.starts_with('%') ? split_once(line, " = ") : std::nullopt;
    if (!parts) {
      return results;
    }
    line = parts->second;
    for (const std::string_view item : split_outside(parts->first)) {
      const auto group = split_once(item, ":");
      if (!group) {
        results.push_back({plain_name(item)});
        continue;
      }
      constexpr std::size_t k_most_results = 100'000;
      const std::size_t count = parse_number<std::size_t>(group->second).value_or(0);
      if (count == 0 || count > k_most_results - std::min(k_most_results, results.size())) {
        return unexpected("an operation");
      }
      for (std::size_t i = 0; i < count; ++i) {
        results.push_back({fmt::format("{}.{}", plain_name(group->first), i)});
      }
    }
    return results;
  }

  Result<Operation> parse_operation(int depth) {
    std::string_view line = next_line();
    Operation op;
    op.results = TRY(parse_results(line));
    const auto name = skip(line, "\"") ? split_once(line, "\"") : std::nullopt;
    if (!name) {
      return unexpected("an operation");
    }
    op.name = name->first;
    line = name->second;
    for (const std::string_view operand : split_outside(take_between(line, "(", ")"))) {
      op.operands.push_back({plain_name(operand)});
    }
    op.successors = take_between(line, "[", "]");
    op.properties = take_between(line, " <{", "}>");
    for (bool has_more = line == " ({"; has_more;) {
      op.regions.push_back(TRY(parse_region(depth + 1)));
      line = next_line();
      has_more = line == "}, {";
      if (!has_more && !skip(line, "})")) {
        return unexpected("the end of a region");
      }
    }
    op.attributes = take_between(line, " {", "}");
    if (!parse_types(line, op)) {
      return unexpected("an operation with its types");
    }
    return op;
  }

  static bool parse_types(std::string_view line, Operation& op) {
    if (!give_types(op.operands, split_outside(take_between(line, " : (", ")"))) || !skip(line, " -> ")) {
      return false;
    }
    std::string_view types = line.substr(0, find_outside(line, " loc("));
    line.remove_prefix(types.size());
    op.location = take_between(line, " loc(", ")");
    return line.empty() &&
           give_types(op.results,
                      split_outside(types.starts_with('(') ? take_between(types, "(", ")") : types));
  }

  Result<Block> parse_block_header() {
    std::string_view line = next_line();
    Block block{std::string(line.substr(0, line.find_first_of("(:")))};
    line.remove_prefix(block.label.size());
    for (const std::string_view argument : split_outside(take_between(line, "(", ")"))) {
      const auto parts = split_once(argument, ": ");
      if (!parts) {
        return unexpected("the start of a block");
      }
      block.arguments.push_back({plain_name(parts->first),
                                 std::string(parts->second.substr(0, find_outside(parts->second, " loc(")))});
    }
    return block;
  }

  Result<Region> parse_region(int depth) {
    constexpr int k_deepest = 100;
    if (depth > k_deepest) {
      return bad_input("its regions are nested more than {} deep", k_deepest);
    }
    Region region;
    while (!peek().starts_with('}')) {
      if (peek().starts_with('^')) {
        region.push_back(TRY(parse_block_header()));
        continue;
      }
      if (region.empty()) {
        region.emplace_back();
      }
      region.back().operations.push_back(TRY(parse_operation(depth)));
    }
    return region;
  }

  std::vector<std::string_view> m_lines;
  std::size_t m_next = 0;
};

} // namespace

Result<Program> parse_program(std::string_view text) {
  const std::string expanded = TRY(without_aliases(text, k_most_program_text));
  return Parser(expanded).parse();
}

Result<Program> read_program(const fs::path& file) {
  Skeleton skeleton;
  TRY(read_blocks(file, [&](std::string_view block) {
    skeleton.add(block);
    return skeleton.text.size() <= k_most_program_text;
  }));
  if (skeleton.text.size() > k_most_program_text) {
    return bad_input("it has more than {} of text besides its weights", format_size(k_most_program_text));
  }
  Program program = TRY(parse_program(skeleton.text));
  program.file = file;
  program.blobs = std::move(skeleton.blobs);
  return program;
}

} // namespace paceline::ir
