#include "diagnose/crash.hpp"

#include "diagnose/regex.hpp"

namespace paceline {
namespace {

// "Flow::TensorSliceOp::fold" for a frame with all its namespaces, template arguments and parameters.
std::string plain_function(std::string_view frame) {
  std::string name;
  int depth = 0;
  for (const char c : replace_all(replace_all(frame, "(anonymous namespace)::", ""), "[abi:cxx11]", "")) {
    if (c == '(' && depth == 0) {
      break;
    }
    depth += c == '<' ? 1 : 0;
    if (depth == 0) {
      name += c;
    }
    depth -= c == '>' && depth > 0 ? 1 : 0;
  }
  name.erase(0, name.rfind(' ') + 1); // its result type
  for (const char* scope : {"mlir::", "iree_compiler::", "IREE::"}) {
    name = replace_all(name, scope, "");
  }
  return name;
}

// True for frames of the signal handler, the standard libraries and forwarding wrappers.
bool says_nothing(std::string_view function) {
  return !contains(function, "::") || function.starts_with("llvm::sys::") || function.starts_with("std::") ||
         contains(function, "detail::") || contains(function, "function_ref") ||
         contains(function, "report_fatal");
}

std::string_view pass_in(std::string_view signature) {
  const std::string_view stack = signature.substr(without_stack(signature).size());
  return stack.starts_with(" in ") ? stack.substr(0, stack.find(": ")) : "";
}

} // namespace

std::string where_it_crashed(std::string_view log) {
  constexpr std::size_t k_frames = 2;
  static const RE2 frame(R"(^ *#\d+ 0x[0-9a-f]+ (.+))");
  static const RE2 runs_pass(R"((\w+)::runOnOperation$)");
  std::string pass;
  Strings top;
  const auto dump = split_once(log, "Stack dump:");
  for (const std::string_view line : split_lines(dump ? dump->second : "")) {
    std::string text;
    const std::string function = finds_match(line, frame, &text) ? plain_function(text) : "";
    if (says_nothing(function)) {
      continue;
    }
    if (finds_match(function, runs_pass, &pass)) {
      break;
    }
    if (top.size() < k_frames && !has(top, function)) {
      top.push_back(shorten(function, 80));
    }
  }
  const std::string frames = top.empty() ? "" : ": " + join(top, " < ");
  return pass.empty() ? frames : " in " + pass + frames;
}

std::string_view without_stack(std::string_view signature) {
  return signature.starts_with("SIG") ? signature.substr(0, signature.find_first_of(" :")) : signature;
}

bool have_same_cause(std::string_view one, std::string_view other) {
  return without_stack(one) == without_stack(other) &&
         (pass_in(one).empty() || pass_in(other).empty() || pass_in(one) == pass_in(other));
}

} // namespace paceline
