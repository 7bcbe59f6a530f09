#include "mlir/align.hpp"

#include <span>

namespace paceline::ir {
namespace {

using Keys = std::span<const std::string>;

// Compares several keys, since a single one may match by chance.
bool start_alike(Keys ours, Keys theirs) {
  constexpr std::size_t k_enough = 4;
  return std::ranges::equal(ours.first(std::min(k_enough, ours.size())),
                            theirs.first(std::min(k_enough, theirs.size())));
}

// The smallest numbers of keys to skip in each list so that the two agree again.
std::pair<std::size_t, std::size_t> next_gap(Keys ours, Keys theirs) {
  constexpr std::size_t k_widest = 200;
  for (std::size_t total = 1; total <= k_widest; ++total) {
    for (std::size_t skipped = 0; skipped <= std::min(total, ours.size()); ++skipped) {
      if (total - skipped <= theirs.size() &&
          start_alike(ours.subspan(skipped), theirs.subspan(total - skipped))) {
        return {skipped, total - skipped};
      }
    }
  }
  return {ours.size(), theirs.size()};
}

} // namespace

std::vector<std::optional<std::size_t>> align(const Strings& ours, const Strings& theirs) {
  std::vector<std::optional<std::size_t>> places(ours.size());
  for (std::size_t i = 0, j = 0; i < ours.size() && j < theirs.size();) {
    const auto [of_ours, of_theirs] = ours[i] == theirs[j]
                                        ? std::pair<std::size_t, std::size_t>(1, 1)
                                        : next_gap(std::span(ours).subspan(i), std::span(theirs).subspan(j));
    for (std::size_t k = 0; k < of_ours && of_ours == of_theirs; ++k) {
      places[i + k] = j + k;
    }
    i += of_ours;
    j += of_theirs;
  }
  return places;
}

} // namespace paceline::ir
