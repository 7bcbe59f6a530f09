#include "base/process/process_tree.hpp"

#include "base/files.hpp"
#include "base/text.hpp"

#include <unistd.h>

#include <map>

namespace paceline {
namespace {

struct ProcessFacts {
  pid_t parent = 0;
  std::uint64_t resident_bytes = 0;
};

ProcessFacts facts_of(pid_t pid) {
  // Positions in /proc/PID/stat, counted from after the name, which may itself hold spaces and brackets.
  constexpr std::size_t k_parent_field = 1;
  constexpr std::size_t k_resident_pages_field = 21;
  const std::string stat = read_file(fmt::format("/proc/{}/stat", pid)).value_or("");
  const auto fields = split_words(std::string_view(stat).substr(stat.rfind(')') + 1));
  if (fields.size() <= k_resident_pages_field) {
    return {};
  }
  const auto pages = parse_number<std::uint64_t>(fields[k_resident_pages_field]).value_or(0);
  return {parse_number<pid_t>(fields[k_parent_field]).value_or(0),
          pages * static_cast<std::uint64_t>(::sysconf(_SC_PAGESIZE))};
}

std::vector<pid_t> listed_children(pid_t parent) {
  std::vector<pid_t> children;
  for (const fs::path& thread : list_folder(fmt::format("/proc/{}/task", parent))) {
    const std::string list = read_file(thread / "children").value_or("");
    for (const std::string_view word : split_words(list)) {
      if (const auto pid = parse_number<pid_t>(word)) {
        children.push_back(*pid);
      }
    }
  }
  return children;
}

std::map<pid_t, std::vector<pid_t>> children_of_every_process() {
  std::map<pid_t, std::vector<pid_t>> children;
  for (const fs::path& entry : list_folder("/proc")) {
    if (const auto pid = parse_number<pid_t>(entry.filename().string())) {
      children[facts_of(*pid).parent].push_back(*pid);
    }
  }
  return children;
}

} // namespace

std::vector<Descendant> descendants_of(pid_t ancestor) {
  // This runs during measurements, so it scans all of /proc only if the kernel has no `children` files.
  const bool are_listed = is_file(fmt::format("/proc/{0}/task/{0}/children", ancestor));
  auto by_parent = are_listed ? std::map<pid_t, std::vector<pid_t>>() : children_of_every_process();

  std::vector<Descendant> found;
  const auto adopt_children_of = [&](pid_t parent) {
    for (const pid_t child : are_listed ? listed_children(parent) : std::exchange(by_parent[parent], {})) {
      found.push_back({child, facts_of(child).resident_bytes});
    }
  };
  adopt_children_of(ancestor);
  for (std::size_t visited = 0; visited < found.size();) {
    adopt_children_of(found[visited++].pid);
  }
  return found;
}

} // namespace paceline
