#include "base/process/keeper.hpp"
#include "support.hpp"

#include <cmath>
#include <cstdio>
#include <numbers>

namespace paceline {

fs::path test_data() {
  return absolute_path("tests/data", PACELINE_SOURCE_DIR);
}

fs::path external_data() {
  const auto folder = get_env("PACELINE_TEST_DATA");
  return folder ? absolute_path(*folder) : absolute_path("../shared/data", PACELINE_SOURCE_DIR);
}

Json::Array expected_rows(std::string_view folder, std::string_view table) {
  const Json tables = must(parse_json(must(read_file(test_data() / folder / "expected.json"))));
  return tables[table].items();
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

namespace {

// In CI, the lack of other projects' data is the only excuse for a skip.
class SkipWatcher : public testing::EmptyTestEventListener {
public:
  void OnTestPartResult(const testing::TestPartResult& result) override {
    has_unexcused = has_unexcused || (result.skipped() && !contains(result.message(), k_no_external_data));
  }

  bool has_unexcused = false;
};

} // namespace
} // namespace paceline

int main(int argc, char** argv) { // NOLINT(*-exception-escape): the framework catches what tests throw
  paceline::become_keeper_if_asked(argv);
  ::setenv("RC_PARAMS", "seed=1 max_success=500", 0);
  testing::InitGoogleTest(&argc, argv);
  auto* const skips = new paceline::SkipWatcher; // the framework deletes it
  testing::UnitTest::GetInstance()->listeners().Append(skips);
  const int code = RUN_ALL_TESTS();
  if (paceline::get_env("CI") && skips->has_unexcused) {
    std::puts("In CI, a skipped test is a failure.");
    return 1;
  }
  return code;
}
