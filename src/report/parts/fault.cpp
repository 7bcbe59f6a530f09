#include "report/parts/fault.hpp"

#include "record/outcome.hpp"
#include "report/parts/case_parts.hpp"
#include "report/parts/kernel_labels.hpp"

namespace paceline {
namespace {

constexpr std::size_t k_most_listed = 8;

std::string describe_operation(const FaultyOperation& operation) {
  return fmt::format("{}{}{}", operation.op, operation.name ? " " + shorten(*operation.name, 120) : "",
                     operation.line ? fmt::format(" (line {})", *operation.line) : "");
}

void add_rows(Table& table, const std::string& label, const Strings& items, Tone tone = Tone::plain) {
  for (std::size_t i = 0; i < std::min(items.size(), k_most_listed + 1); ++i) {
    const bool is_rest = i == k_most_listed && items.size() > i + 1;
    table.rows.push_back({{i == 0 ? label : "", Tone::muted},
                          {is_rest ? fmt::format("and {} more", items.size() - i) : items[i], tone}});
  }
}

Table facts_of(const Fault& fault) {
  const auto listed = [](const std::optional<std::string>& item) {
    return item ? Strings{*item} : Strings();
  };
  Strings operations(fault.operations.size());
  std::ranges::transform(fault.operations, operations.begin(), describe_operation);
  Table table{{{""}, {""}}};
  add_rows(table, fault.status == FaultStatus::rounding ? "arises in" : "operations", operations,
           Tone::strong);
  add_rows(table, fault.kernels_are_candidates ? "may be in" : "kernel", fault.kernels);
  add_rows(table, "phase", listed(fault.phase));
  add_rows(table, "pass", listed(fault.pass));
  if (fault.cure) {
    add_rows(table, fault.cure->undo ? "cured without" : "cured by", fault.cure->flags, Tone::good);
  }
  if (fault.slowdown) {
    add_rows(table, "alone", {format_change(*fault.slowdown) + " than on base"});
  }
  return table;
}

Strings sentences_of(const Fault& fault) {
  Strings sentences;
  if (fault.parts_from) {
    sentences.push_back(fmt::format("The IR first differs from that of {} after this {}.",
                                    fault.cure ? "the cured build" : *fault.parts_from,
                                    fault.pass ? "pass" : "phase"));
  }
  append(sentences, fault.notes);
  return sentences;
}

std::string verdict_of(const Fault& fault) {
  if (fault.status == FaultStatus::rounding) {
    return "the difference is only rounding";
  }
  if (fault.operations.empty()) {
    return "no operation was singled out";
  }
  if (fault.slowdown) {
    return "the slow kernel, cut out of the model";
  }
  std::string_view subject = "the difference arises";
  if (fault.blame != Blame::unknown) {
    subject = fault.blame == Blame::iree ? "the fault is" : "the sources differ";
  }
  return fmt::format("{} in {}", subject, faulty_part_of_model(fault));
}

// Without the data of its weights, which is in the attached file.
std::string excerpt_of(std::string_view source) {
  constexpr std::size_t k_most_lines = 80;
  Strings lines;
  for (const std::string_view line : split_lines(trim(source.substr(0, source.find("\n{-#"))))) {
    if (lines.size() == k_most_lines) {
      lines.emplace_back("…");
      break;
    }
    lines.push_back(shorten(line, 600));
  }
  return join(lines, "\n");
}

} // namespace

const Fault* fault_of(const CaseResult& result) {
  return result.explanation && result.explanation->fault ? &*result.explanation->fault : nullptr;
}

std::string faulty_part_of_model(const Fault& fault) {
  return fault.model_operations == 1
           ? "the only operation"
           : fmt::format("{} of {} operations", fault.operations.size(), fault.model_operations);
}

void add_fault(Document& document, const CaseResult& result) {
  const Fault* const fault = fault_of(result);
  if (fault == nullptr) {
    return;
  }
  Fault shown = *fault;
  const KernelLabels labels(shown.kernels);
  for (std::string& kernel : shown.kernels) {
    kernel = labels(kernel).text;
  }
  append(document, {Heading{fmt::format("{}: {}", result.id, verdict_of(shown))}, facts_of(shown)});
  for (const std::string& sentence : sentences_of(shown)) {
    document.emplace_back(line_of(sentence));
  }
  document.emplace_back(SectionEnd{});
}

std::string render_fault_issue(const Record& record, const CaseResult& result, const Fault& fault,
                               std::string_view source, std::string_view script) {
  Strings kinds;
  for (const FaultyOperation& operation : fault.operations) {
    if (!has(kinds, operation.op)) {
      kinds.push_back(operation.op);
    }
  }
  const Failure* const failure = result.failure();
  std::string symptom = fault.slowdown ? "Slower kernel" : "NaN";
  if (fault.blame == Blame::source) {
    symptom = "Two versions of a model give different output";
  } else if (failure != nullptr) {
    symptom = failure->kind == ErrorKind::mismatch
                ? "Wrong output"
                : fmt::format("{} fails ({})", failure->stage == Stage::compile ? "Compile" : "Run",
                              failure->signature);
  }
  Document document{Heading{fmt::format("{} for {}", symptom, list_ids(kinds))}};
  // The head of a bisection's record is its newest version, and so only the script tells which this is.
  const bool knows_version = record.toolchains.head && record.command != RecordKind::bisect;
  document.emplace_back(
    line_of(fmt::format("This happens{} on {}. The reproducer has {}.",
                        knows_version ? " with " + describe_toolchain(*record.toolchains.head) : "",
                        result.machine, faulty_part_of_model(fault))));
  if (failure != nullptr) {
    append(document, {line_of("The whole model gives:"), Quote{failure->message}});
  }
  document.emplace_back(facts_of(fault));
  for (const std::string& sentence : sentences_of(fault)) {
    document.emplace_back(line_of(sentence));
  }
  append(document, {Heading{"Steps to reproduce"}, line_of("Run repro.sh in the attached folder:"),
                    Snippet{std::string(trim(script))}, line_of("This is its model.mlir:"),
                    Snippet{excerpt_of(source)}});
  return render_markdown(document);
}

} // namespace paceline
