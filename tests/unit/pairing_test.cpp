#include "plan/pairing.hpp"
#include "support.hpp"

namespace paceline {
namespace {

// "0-1" for base's first with head's second, and "_" for a side that lacks the case.
Strings paired(const std::vector<CaseKey>& base, const std::vector<CaseKey>& head) {
  const auto text = [](std::optional<std::size_t> position) {
    return position ? std::to_string(*position) : "_";
  };
  Strings pairs;
  for (const Partners& partners : pair_keys(base, head)) {
    pairs.push_back(text(partners.base) + "-" + text(partners.head));
  }
  return pairs;
}

TEST(Pairing, FollowsHeadsOrderAndEndsWithWhatOnlyBaseHas) {
  EXPECT_EQ(
    paired({{"a", "cpu", "local"}, {"b", "cpu", "local"}}, {{"c", "cpu", "local"}, {"a", "cpu", "local"}}),
    (Strings{"_-0", "0-1", "1-_"}));
}

TEST(Pairing, OneTargetStandsForAnotherAcrossManyModels) {
  EXPECT_EQ(
    paired({{"a", "O2", "local"}, {"b", "O2", "local"}}, {{"b", "O3", "local"}, {"a", "O3", "local"}}),
    (Strings{"1-0", "0-1"}));
}

TEST(Pairing, DoesNotGuessWhichOfTwoTargetsIsMeant) {
  EXPECT_EQ(paired({{"a", "O1", "local"}, {"a", "O2", "local"}}, {{"a", "O3", "local"}}),
            (Strings{"_-0", "0-_", "1-_"}));
}

} // namespace
} // namespace paceline
