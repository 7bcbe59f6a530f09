#include "history/kernel_series.hpp"

#include "trace/kernel_match.hpp"
#include "trace/kernel_name.hpp"

#include <set>

namespace paceline {
namespace {

using Places = std::map<std::string, std::size_t>; // from a kernel's name to the index of its series

bool does_same_work(const std::string& before, const std::string& after) {
  const KernelName was = parse_kernel_name(before);
  const KernelName is = parse_kernel_name(after);
  return was.description == is.description ||
         (was.kind == is.kind && !is.sizes.empty() && was.sizes == is.sizes);
}

// Assigns each kernel in `names` a series, continuing those in `previous` and adding new ones as needed.
Places continued(const Places& previous, const Strings& names, std::vector<KernelSeries>& series) {
  std::vector<KernelTime> before;
  std::vector<KernelTime> after;
  std::ranges::for_each(previous, [&](const auto& kernel) { before.push_back({kernel.first}); });
  std::ranges::for_each(names, [&](const std::string& name) { after.push_back({name}); });
  Places places;
  std::set<std::size_t> taken;
  for (const KernelChange& change : match_kernels(before, after)) {
    if (change.base.size() == 1 && change.head.size() == 1 &&
        does_same_work(change.base[0], change.head[0])) {
      taken.insert(places[change.head[0]] = previous.at(change.base[0]));
    }
  }
  // The remaining kernels are matched by name, which also finds one that was absent from some runs.
  Places free;
  for (std::size_t place = 0; place < series.size(); ++place) {
    if (!taken.contains(place)) {
      free[series[place].name] = place;
    }
  }
  for (const std::string& name : names) {
    const auto known = free.find(name);
    const std::size_t place =
      places.try_emplace(name, known != free.end() ? known->second : series.size()).first->second;
    series.resize(std::max(series.size(), place + 1));
    series[place].name = name;
  }
  return places;
}

} // namespace

std::vector<KernelSeries> kernel_series_of(const Timeline& timeline, const CaseHistory& history) {
  std::vector<KernelSeries> series;
  Places places;
  std::map<std::uint32_t, std::size_t> by_id; // `places` by kernel id, reused while no new kernel appears
  for (const Observation& observation : history.observations) {
    auto kernels = observation.kernels;
    std::erase_if(kernels, [&](const auto& kernel) { return !timeline.kernel_names.contains(kernel.first); });
    if (!std::ranges::all_of(kernels, [&](const auto& kernel) { return by_id.contains(kernel.first); })) {
      Strings names;
      std::ranges::for_each(
        kernels, [&](const auto& kernel) { names.push_back(timeline.kernel_names.at(kernel.first)); });
      places = continued(places, names, series);
      by_id.clear();
      for (std::size_t i = 0; i < names.size(); ++i) {
        by_id[kernels[i].first] = places.at(names[i]);
      }
    }
    for (const auto& [id, time] : kernels) {
      std::vector<SeriesPoint>& points = series[by_id.at(id)].points;
      if (time > 0 && (points.empty() || points.back().moment != observation.moment)) {
        points.push_back({observation.moment, time});
      }
    }
  }
  std::erase_if(series, [](const KernelSeries& one) { return one.points.empty(); });
  std::ranges::stable_sort(series, std::greater(), [](const KernelSeries& one) {
    return std::pair(one.points.back().moment, one.points.back().value);
  });
  return series;
}

} // namespace paceline
