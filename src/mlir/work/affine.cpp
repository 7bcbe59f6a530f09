#include "mlir/work/affine.hpp"

#include "mlir/operation.hpp"

#include <map>

namespace paceline::ir {
namespace {

using Number = std::optional<std::int64_t>;
using Variables = std::map<std::string_view, std::int64_t>;

Number combine(std::int64_t a, std::string_view operation, std::int64_t b) {
  std::int64_t result = 0;
  if (operation == "+") {
    return __builtin_add_overflow(a, b, &result) ? Number() : result;
  }
  if (operation == "-") {
    return __builtin_sub_overflow(a, b, &result) ? Number() : result;
  }
  if (operation == "*") {
    return __builtin_mul_overflow(a, b, &result) ? Number() : result;
  }
  if (b <= 0) {
    return std::nullopt;
  }
  const std::int64_t floor = (a / b) - (a % b < 0 ? 1 : 0);
  if (operation == "mod") {
    return a % b < 0 ? (a % b) + b : a % b;
  }
  return operation == "ceildiv" && a % b != 0 ? floor + 1 : floor;
}

// The printer puts blanks around each binary operator, so the terms are the words outside all brackets.
std::vector<std::string_view> terms_of(std::string_view expression) {
  std::vector<std::string_view> terms;
  while (!expression.empty()) {
    const std::size_t blank = std::min(find_outside(expression, " "), expression.size());
    terms.push_back(expression.substr(0, blank));
    expression.remove_prefix(std::min(blank + 1, expression.size()));
  }
  return terms;
}

Number evaluate(std::string_view expression, const Variables& variables, int depth);

Number evaluate_term(std::string_view term, const Variables& variables, int depth) {
  if (term.starts_with('-')) {
    const Number value = evaluate(term.substr(1), variables, depth + 1);
    return value ? combine(0, "-", *value) : std::nullopt;
  }
  if (term.starts_with('(') && term.ends_with(')')) {
    return evaluate(term.substr(1, term.size() - 2), variables, depth + 1);
  }
  return variables.contains(term) ? variables.at(term) : parse_number<std::int64_t>(term);
}

Number evaluate(std::string_view expression, const Variables& variables, int depth) {
  constexpr int k_deepest = 32;
  const std::vector<std::string_view> terms = terms_of(expression);
  if (depth > k_deepest || terms.size() % 2 == 0) {
    return std::nullopt;
  }
  Number sum = 0;
  std::string_view sign = "+";
  Number product = evaluate_term(terms.front(), variables, depth);
  for (std::size_t i = 1; i < terms.size(); i += 2) {
    const Number next = evaluate_term(terms[i + 1], variables, depth);
    if (!sum || !product || !next) {
      return std::nullopt;
    }
    if (terms[i] == "+" || terms[i] == "-") {
      sum = combine(*sum, sign, *product);
      sign = terms[i];
      product = next;
    } else {
      product = combine(*product, terms[i], *next);
    }
  }
  return sum && product ? combine(*sum, sign, *product) : std::nullopt;
}

} // namespace

std::vector<std::string_view> results_of_map(std::string_view map) {
  const auto parts = split_once(map, " -> (");
  return parts ? split_outside(parts->second.substr(0, parts->second.rfind(')')))
               : std::vector<std::string_view>();
}

std::optional<std::int64_t> apply_map(std::string_view map, const std::vector<std::int64_t>& operands) {
  const std::vector<std::string_view> results = results_of_map(map);
  const std::vector<std::string_view> words = split_words(map.substr(0, map.find(" -> ")), "<()[], ");
  if (results.empty() || words.size() != operands.size() + 1) { // the first word is affine_map
    return std::nullopt;
  }
  Variables variables;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    variables[words[i + 1]] = operands[i];
  }
  return evaluate(results.front(), variables, 0);
}

} // namespace paceline::ir
