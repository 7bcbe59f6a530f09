#include "diagnose/signature.hpp"

#include "diagnose/crash.hpp"
#include "diagnose/regex.hpp"

namespace paceline {
namespace {

constexpr const char* k_status_pattern =
  R"(: (CANCELLED|UNKNOWN|INVALID_ARGUMENT|DEADLINE_EXCEEDED|NOT_FOUND|ALREADY_EXISTS|PERMISSION_DENIED|)"
  R"(RESOURCE_EXHAUSTED|FAILED_PRECONDITION|ABORTED|OUT_OF_RANGE|UNIMPLEMENTED|INTERNAL|UNAVAILABLE|DATA_LOSS|)"
  R"(UNAUTHENTICATED|DEFERRED|INCOMPATIBLE); (([^;\n]*).*))";

const RE2& error_line() {
  static const RE2 pattern(R"((?m)^((?:\S.*?: )??error: (.*)))");
  return pattern;
}

bool is_word_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

// tensor<4x?xf32> becomes tensor<>. Brackets nest, so no regular expression can do this.
std::string empty_type_parameters(std::string_view text) {
  std::string result;
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char previous = i > 0 ? text[i - 1] : ' ';
    if (text[i] == '<' && (depth > 0 || is_word_character(previous))) {
      result += depth++ == 0 ? "<>" : "";
    } else if (depth == 0) {
      result += text[i];
    } else if (text[i] == '>' && previous != '-') {
      --depth;
    }
  }
  return result;
}

std::string diagnostic_signature(std::string_view log) {
  static const RE2 onnx_operator(R"re("(onnx\.\w+)")re");
  std::string message;
  finds_match(log, error_line(), nullptr, &message);
  std::string signature = "error: " + scrub(message);
  // Without the operator's name, every ONNX operator that has no lowering would fall into one group.
  if (std::string name; contains(signature, "'torch.operator'") && finds_match(log, onnx_operator, &name)) {
    signature += fmt::format(" [{}]", name);
  }
  return signature;
}

std::string_view mismatch_signature(std::string_view message) {
  if (message.starts_with("element at index")) {
    return "mismatch: values";
  }
  return message.starts_with("metadata is") ? "mismatch: metadata" : "mismatch: other";
}

} // namespace

std::optional<Status> find_status(const ProcessResult& process) {
  static const RE2 pattern(k_status_pattern);
  for (const std::string* stream : {&process.err, &process.out}) {
    if (Status status;
        finds_match(printable(*stream), pattern, &status.code, &status.details, &status.message)) {
      return status;
    }
  }
  return std::nullopt;
}

std::string_view from_first_error(std::string_view text) {
  re2::StringPiece line;
  return finds_match(text, error_line(), &line)
           ? text.substr(static_cast<std::size_t>(line.data() - text.data()))
           : "";
}

std::string scrub(std::string_view message) {
  constexpr std::size_t k_longest = 200;
  static const RE2 printed_operation(R"(: (%[\w:]+ = )?"[\w.]+"\(.*)");
  static const RE2 ssa_name(R"(%[\w#]+)");
  static const RE2 path(R"([\w.+-]*/[\w.+/-]+)");
  static const RE2 quoted("`[^`]*`");
  static const RE2 number(R"(\b0x[0-9a-fA-F]+|\b\d+([.x]\d+)*)");
  static const RE2 blanks(R"(\s+)");

  std::string text(message);
  RE2::GlobalReplace(&text, printed_operation, "");
  RE2::GlobalReplace(&text, ssa_name, "%_");
  RE2::GlobalReplace(&text, path, "PATH");
  text = empty_type_parameters(text);
  RE2::GlobalReplace(&text, quoted, "`_`");
  RE2::GlobalReplace(&text, number, "N");
  RE2::GlobalReplace(&text, blanks, " ");
  text.erase(text.find_last_not_of(" .:") + 1);
  return valid_utf8(trim(text).substr(0, k_longest));
}

std::string signature_of(const ProcessResult& process) {
  static const RE2 fatal("(?m)^LLVM ERROR: (.*)");
  static const RE2 mismatch(R"(\[FAILED\] result\[\d+\]: (.*))");

  if (process.ending == Ending::timed_out) {
    return "timeout";
  }
  if (process.ending == Ending::over_memory) {
    return "memory limit";
  }
  const std::string err = printable(process.err);
  std::string message;
  if (finds_match(err, fatal, &message)) {
    return "fatal: " + scrub(message);
  }
  if (const auto status = find_status(process)) {
    return fmt::format("{}: {}", status->code, scrub(status->message));
  }
  if (process.ending == Ending::signalled) {
    return signal_name(process.code) + where_it_crashed(err);
  }
  if (const std::string_view log = from_first_error(err); !log.empty()) {
    return diagnostic_signature(log);
  }
  if (finds_match(printable(process.out), mismatch, &message)) {
    return std::string(mismatch_signature(message));
  }
  const std::string_view rest = trim(err);
  // Every Python failure starts with the same line, and ends with its cause.
  const bool is_python = contains(rest, "Traceback (most recent call last)");
  return "other: " + scrub(is_python ? rest.substr(rest.rfind('\n') + 1) : first_line(rest));
}

} // namespace paceline
