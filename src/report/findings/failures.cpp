#include "report/findings/failures.hpp"

#include "record/outcome.hpp"
#include "report/findings/rerun.hpp"
#include "report/parts/case_parts.hpp"
#include "report/parts/explanation.hpp"
#include "report/parts/fault.hpp"

namespace paceline {
namespace {

// In the past tense, which suits one case and several alike.
std::string_view what_happened(const CaseResult& result) {
  const Failure& failure = *result.failure();
  if (result.outcome() == Outcome::error) {
    return "could not be run";
  }
  if (failure.kind == ErrorKind::mismatch) {
    return "gave wrong outputs";
  }
  switch (failure.stage) {
  case Stage::fetch:
    return "could not be fetched";
  case Stage::import:
    return "failed to import";
  case Stage::compile:
    return "failed to compile";
  case Stage::measure:
    return "failed while being timed";
  case Stage::limit:
    return "exceeded a limit";
  case Stage::run:
  case Stage::verify:
    break;
  }
  return "failed to run";
}

std::string on_which_sides(const CaseResult& result) {
  if (result.base() == nullptr || result.outcome() == Outcome::error) {
    return "";
  }
  return result.base()->failure() != nullptr
           ? fmt::format(" on head (base {})", what_happened(*result.base()))
           : " on head";
}

// A message of one line ends the sentence, and a longer one is quoted below it.
void end_with_message(Finding& finding, const Failure& failure) {
  const std::string_view message = trim(failure.message);
  if (contains(message, "\n")) {
    finding.sentence.spans.push_back({":"});
    finding.quote = message;
  } else {
    finding.sentence.spans.push_back({fmt::format(": {}", message)});
  }
  if (failure.log) {
    finding.notes.push_back(log_line(*failure.log));
  }
}

// Empty unless --explain has found out why.
std::string because_of_fault(const Fault* fault) {
  if (fault != nullptr && fault->status == FaultStatus::rounding) {
    return ", but only through rounding.";
  }
  if (fault == nullptr || fault->operations.empty() || fault->blame == Blame::unknown) {
    return "";
  }
  return fmt::format(" because {} in {}.",
                     fault->blame == Blame::iree ? "IREE has a fault" : "the sources differ",
                     faulty_part_of_model(*fault));
}

Strings tolerance_for(const Fault& fault) {
  Strings options;
  if (fault.atol) {
    options.push_back(fmt::format("--atol={:g}", *fault.atol));
  }
  if (fault.int_atol) {
    options.push_back(fmt::format("--int-atol={}", *fault.int_atol));
  }
  return options;
}

bool can_locate_fault(const CaseResult& result, const Record& record) {
  // A comparison cannot be narrowed to a case that base lacks.
  const bool can_be_selected = record.command != RecordKind::compare || result.base() != nullptr;
  return can_be_selected && has_fault_to_locate(result) && !result.setup.flags.empty() &&
         !result.setup.is_sequence && !result.setup.is_prebuilt && record.command != RecordKind::build &&
         record.command != RecordKind::tune && result.repro && !given_value(record, "--explain");
}

} // namespace

void add_way_on(Finding& finding, const CaseResult& result, const Record& record) {
  const Fault* const fault = fault_of(result);
  if (fault != nullptr && fault->status == FaultStatus::rounding) {
    if (const Strings options = tolerance_for(*fault); options.empty()) {
      finding.notes.push_back(line_of("No tolerance would fit, since an output is not finite."));
    } else {
      finding.purpose = "To allow that much";
      finding.command = rerun_command(record, result, options);
    }
    return;
  }
  std::vector<Line> conclusions = conclusions_of_search(result);
  if (conclusions.empty() && fault != nullptr && fault->cure) {
    conclusions = {
      change_of_flags(fault->cure->undo ? "Leaving out" : "Adding", fault->cure->flags, " cures it.")};
  }
  append(finding.notes, conclusions);
  if (fault != nullptr && fault->reproducer) {
    if (fault->blame == Blame::iree) {
      finding.notes.push_back(bug_report_line(*fault->reproducer));
    }
    finding.purpose = "To reproduce it on a reduced model with the IREE tools on your PATH";
    finding.command = shell_quote(*fault->reproducer + "/repro.sh");
  } else if (fault == nullptr && can_locate_fault(result, record)) {
    finding.purpose = "To find the faulty operations";
    finding.command = rerun_command(record, result, {"--explain"});
  } else if (result.repro && result.outcome() != Outcome::error) {
    finding.purpose = "To reproduce it with the IREE tools on your PATH";
    finding.command = shell_quote(*result.repro + "/repro.sh");
  }
}

Finding failure_finding(const std::vector<const CaseResult*>& results, const Record& record) {
  const CaseResult& first = *results.front();
  Strings ids(results.size());
  std::ranges::transform(results, ids.begin(), &CaseResult::id);
  const bool is_flaky = first.outcome() == Outcome::flaky;
  Finding finding{Line{{{list_ids(ids) + " "},
                        {std::string(what_happened(first)), is_flaky ? Tone::caution : Tone::bad},
                        {on_which_sides(first)}}}};
  if (first.attempts > 2 || is_flaky) {
    finding.sentence.spans.push_back(
      {fmt::format(" in {} of {} attempts", first.failed_attempts, first.attempts)});
  }
  const Fault* const fault = fault_of(first);
  if (const std::string because = because_of_fault(fault); because.empty()) {
    end_with_message(finding, *first.failure());
    // A search that found no cause says why in its notes.
    for (const std::string& note : fault != nullptr ? fault->notes : Strings()) {
      finding.notes.push_back(line_of(note));
    }
  } else {
    finding.sentence.spans.push_back({because});
    finding.quote = first.failure()->message;
  }
  add_way_on(finding, first, record);
  return finding;
}

Finding base_failure_finding(const CaseResult& result) {
  const CaseResult& base = *result.base();
  Finding finding{
    Line{{{result.id + " "},
          {is_compared(result) ? "was compared only in part" : "was not compared", Tone::caution},
          {fmt::format(", because its base {}", what_happened(base))}}}};
  end_with_message(finding, *base.failure());
  return finding;
}

} // namespace paceline
