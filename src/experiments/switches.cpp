#include "experiments/switches.hpp"

#include "base/embedded.hpp"
#include "iree/flags/flag_list.hpp"

namespace paceline {

std::span<const EmbeddedFile> known_switches();

namespace {

bool may_have(const SwitchSubject& subject, KernelKind kind) {
  return subject.kernels.empty() || std::ranges::any_of(subject.kernels, [&](const std::string& name) {
           const KernelName parsed = parse_kernel_name(name);
           // IREE calls a kernel generic if it has no better name, and that may be a matmul.
           return parsed.kind == kind ||
                  (kind == KernelKind::matmul && contains(parsed.description, "generic"));
         });
}

} // namespace

bool holds(std::string_view condition, const SwitchSubject& subject) {
  if (condition == "conv") {
    return may_have(subject, KernelKind::conv);
  }
  if (condition == "matmul") {
    return may_have(subject, KernelKind::matmul) || may_have(subject, KernelKind::conv);
  }
  return subject.driver.starts_with(condition);
}

std::vector<Switch> switches_for(const SwitchSubject& subject) {
  std::vector<Switch> switches;
  for (const std::string_view line : split_lines(known_switches().front().content)) {
    Switch one;
    bool can_matter = line.starts_with('-');
    for (const std::string_view word : split_words(line)) {
      if (word.starts_with('-')) {
        one.flags.emplace_back(word);
      } else if (word == "run") {
        one.is_for_runtime = true;
      } else if (word == "tiling") {
        one.chooses_tiling = true;
      } else if (word == "off") {
        one.turns_off = true;
      } else {
        can_matter = can_matter && holds(word, subject);
      }
    }
    if (can_matter && (one.is_for_runtime ? subject.runs : !subject.is_compiled)) {
      switches.push_back(std::move(one));
    }
  }
  return switches;
}

bool can_pair(const Switch& one, const Switch& other) {
  return one.flags.size() == 1 && other.flags.size() == 1 && !(one.chooses_tiling && other.chooses_tiling) &&
         Flag(one.flags.front()).name() != Flag(other.flags.front()).name();
}

} // namespace paceline
