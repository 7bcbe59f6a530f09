#include "base/process/process_tree.hpp"

#include "base/files.hpp"
#include "base/text.hpp"

#include <unistd.h>

#include <map>

namespace paceline {

std::vector<Descendant> descendants_of(pid_t ancestor) {
  // Positions in /proc/PID/stat, counted from after the name, which may itself hold spaces and brackets.
  constexpr std::size_t k_parent_field = 1;
  constexpr std::size_t k_resident_pages_field = 21;
  const auto page_size = static_cast<std::uint64_t>(::sysconf(_SC_PAGESIZE));

  std::multimap<pid_t, Descendant> by_parent;
  for (const fs::path& entry : list_folder("/proc")) {
    const auto pid = parse_number<pid_t>(entry.filename().string());
    const std::string stat = pid ? read_file(entry / "stat").value_or("") : "";
    const auto fields = split_words(std::string_view(stat).substr(stat.rfind(')') + 1));
    if (pid && fields.size() > k_resident_pages_field) {
      const auto pages = parse_number<std::uint64_t>(fields[k_resident_pages_field]).value_or(0);
      by_parent.emplace(parse_number<pid_t>(fields[k_parent_field]).value_or(0),
                        Descendant{*pid, pages * page_size});
    }
  }

  std::vector<Descendant> found;
  const auto adopt_children_of = [&](pid_t parent) {
    while (auto child = by_parent.extract(parent)) {
      found.push_back(child.mapped());
    }
  };
  adopt_children_of(ancestor);
  for (std::size_t visited = 0; visited < found.size();) {
    adopt_children_of(found[visited++].pid);
  }
  return found;
}

} // namespace paceline
