#include "mlir/scan/declaration.hpp"

#include "base/text.hpp"

namespace paceline {
namespace {

constexpr std::array<std::string_view, 2> k_keywords{"func @", "func public @"};

// Splits the list that opens at the start of `text`, or gives nothing if it does not close.
std::optional<std::vector<std::string_view>> split_list(std::string_view text) {
  std::vector<std::string_view> items;
  std::size_t item_start = 1;
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::string_view here = text.substr(i, 1);
    if (here == "\"") {
      i = std::min(text.find('"', i + 1), text.size());
    } else if (text.substr(i).starts_with("->")) {
      ++i;
    } else if (contains("(<[{", here)) {
      ++depth;
    } else if (contains(")>]}", here)) {
      --depth;
    }
    if (depth == 0 || (depth == 1 && here == ",")) {
      items.push_back(trim(text.substr(item_start, i - item_start)));
      item_start = i + 1;
    }
    if (depth == 0) {
      std::erase(items, "");
      return items;
    }
  }
  return std::nullopt;
}

// MLIR's spelling of a type as the runtime tools spell it.
std::string tool_spelling(std::string_view type) {
  std::string text = replace_all(replace_all(type, "complex<f32>", "cf64"), "complex<f64>", "cf128");
  text = replace_all(text, "index", "i64");
  return text.substr(0, text.find_first_of(",> {"));
}

// "[1,?],si64>" becomes "1x?xi64". Torch's integers are signless by the time they reach the ABI.
std::string from_torch(std::string_view text) {
  const auto parts = split_once(text, "],");
  if (!parts) {
    return {};
  }
  std::string type;
  for (const std::string_view size : split_words(parts->first, "[, ")) {
    type.append(size).append("x");
  }
  return type + replace_all(replace_all(tool_spelling(trim(parts->second)), "si", "i"), "ui", "i");
}

std::vector<std::string_view> items_of_first_list(std::string_view text) {
  return split_list(text.substr(std::min(text.find('('), text.size())))
    .value_or(std::vector<std::string_view>());
}

Argument parse_slot(std::string_view argument) {
  const auto named = argument.starts_with('%') ? split_once(argument, ":") : std::nullopt;
  const std::string_view type = trim(named ? named->second : argument);
  if (type.substr(0, type.find(' ')) == "!hal.buffer") {
    return {Passing::buffer};
  }
  const auto generic = split_once(type, "<");
  Passing passing = Passing::tensor;
  std::string spelling;
  if (generic && generic->first == "tensor") {
    spelling = tool_spelling(generic->second);
  } else if (generic && (generic->first == "!torch.vtensor" || generic->first == "!torch.tensor")) {
    spelling = from_torch(generic->second);
  } else {
    passing = Passing::scalar;
    spelling = tool_spelling(type);
  }
  const auto parsed = parse_tensor_type(spelling);
  return parsed ? Argument{passing, *parsed} : Argument{};
}

// How much of a line before a function's keyword is looked at for a comment.
constexpr std::size_t k_longest_lead = 256;

// The first place from `start` on where `word` is not in a comment.
std::size_t find_in_code(std::string_view text, std::string_view word, std::size_t start = 0) {
  std::size_t position = text.find(word, start);
  for (; position != std::string_view::npos; position = text.find(word, position + 1)) {
    const std::size_t from = position - std::min(position, k_longest_lead);
    const std::string_view before = text.substr(from, position - from);
    if (!trim(before.substr(before.rfind('\n') + 1)).starts_with("//")) {
      break;
    }
  }
  return position;
}

} // namespace

std::vector<Argument> parse_arguments(std::string_view declaration) {
  std::vector<Argument> slots;
  const auto results =
    items_of_first_list(split_once(declaration, ") ->").value_or(std::pair("", "")).second);
  for (const std::string_view argument : items_of_first_list(declaration)) {
    Argument& slot = slots.emplace_back(parse_slot(argument));
    if (const auto output = split_once(argument, "iree.abi.output = ");
        output && slot.passing == Passing::buffer) {
      const auto index =
        parse_number<std::size_t>(output->second.substr(0, output->second.find_first_of(" :}")));
      if (index && *index < results.size()) {
        slot.type = parse_slot(results[*index]).type;
      }
    }
  }
  return slots;
}

std::vector<std::optional<TensorType>> declared_types(const std::vector<Argument>& slots) {
  std::vector<std::optional<TensorType>> types;
  types.reserve(slots.size());
  for (const Argument& slot : slots) {
    types.push_back(slot.has_type() ? std::optional(slot.type) : std::nullopt);
  }
  return types;
}

Result<std::optional<std::string>> find_declaration(const fs::path& source, std::string_view function) {
  constexpr std::size_t k_longest_list = 4'000'000;
  Strings openings;
  for (const std::string_view keyword : k_keywords) {
    append(openings, {fmt::format("{}{}(", keyword, function), fmt::format("{}\"{}\"(", keyword, function)});
  }
  std::string window; // the end of what has been read, or all since the list opened
  bool in_list = false;
  bool closed = false;
  TRY(read_blocks(source, [&](std::string_view block) {
    if (!in_list) {
      window.erase(0, window.size() - std::min(window.size(), k_longest_lead + openings.back().size()));
    }
    window.append(block);
    for (const std::string& opening : openings) {
      if (const auto position = in_list ? std::string::npos : find_in_code(window, opening);
          position != std::string::npos) {
        window.erase(0, position + opening.size() - 1);
        in_list = true;
      }
    }
    closed = in_list && split_list(window);
    return !closed && window.size() < k_longest_list;
  }));
  return closed ? std::optional(window) : std::nullopt;
}

Value default_input(const Argument& slot) {
  if (slot.passing == Passing::buffer) {
    return {.form = ValueForm::literal, .type = slot.type, .storage = true};
  }
  if (slot.passing == Passing::scalar) {
    return {.form = ValueForm::scalar, .body = slot.type.element.is_float() ? "0.0" : "0"};
  }
  return slot.type.element.is_float() ? Value{ValueForm::random, slot.type}
                                      : Value{ValueForm::literal, slot.type, "0"};
}

Strings example_inputs(std::vector<Argument> slots) {
  constexpr std::int64_t k_usual_size = 128;
  Strings inputs;
  for (Argument& slot : slots) {
    for (std::int64_t& size : slot.type.shape) {
      const bool is_batch = &size == slot.type.shape.data() && slot.type.shape.size() > 1;
      if (size == k_dynamic) {
        size = is_batch ? 1 : k_usual_size;
      }
    }
    if (slot.has_type()) {
      inputs.push_back(to_string(default_input(slot)));
    } else {
      inputs.emplace_back(slot.passing == Passing::buffer ? "&SHAPExTYPE" : "SHAPExTYPE=VALUES");
    }
  }
  return inputs;
}

Result<Strings> public_functions(const fs::path& source) {
  constexpr std::size_t k_longest_opening = 1024;
  Strings names;
  std::string window;
  TRY(read_blocks(source, [&](std::string_view block) {
    window.erase(0, window.size() - std::min(window.size(), k_longest_opening)).append(block);
    for (const std::string_view keyword : k_keywords) {
      for (std::size_t found = find_in_code(window, keyword); found != std::string::npos;
           found = find_in_code(window, keyword, found + 1)) {
        const auto opening =
          split_once(std::string_view(window).substr(found + keyword.size(), k_longest_opening), "(");
        if (std::string name = opening ? replace_all(opening->first, "\"", "") : "";
            !name.empty() && !has(names, name)) {
          names.push_back(std::move(name));
        }
      }
    }
    return true;
  }));
  return names;
}

} // namespace paceline
