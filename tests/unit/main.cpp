#include "base/process/keeper.hpp"
#include "support.hpp"

#include <cmath>
#include <cstdio>
#include <numbers>

namespace paceline {

fs::path shared_data() {
  return absolute_path("../shared/data", PACELINE_SOURCE_DIR);
}

testing::AssertionResult says(std::string_view text, std::string_view part) {
  return testing::AssertionResult(contains(text, part)) << "in: " << text;
}

TempFolder temp_folder() {
  return must(TempFolder::create(testing::TempDir()));
}

std::string damaged(std::string bytes, Random& random) {
  if (random.next() % 4 == 0) {
    return bytes.substr(0, random.next() % bytes.size());
  }
  for (std::uint64_t changes = 1 + (random.next() % 8); changes > 0; --changes) {
    const std::size_t position = random.next() % bytes.size();
    bytes[position] = static_cast<char>(random.next());
  }
  return bytes;
}

} // namespace paceline

int main(int argc, char** argv) { // NOLINT(*-exception-escape): the framework catches what tests throw
  paceline::become_keeper_if_asked(argv);
  ::setenv("RC_PARAMS", "seed=1 max_success=500", 0);
  testing::InitGoogleTest(&argc, argv);
  const int code = RUN_ALL_TESTS();
  if (paceline::get_env("CI") && testing::UnitTest::GetInstance()->skipped_test_count() > 0) {
    std::puts("In CI, a skipped test is a failure.");
    return 1;
  }
  return code;
}
