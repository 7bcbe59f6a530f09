#include "record/comparison.hpp"
#include "record/outcome.hpp"
#include "report/exports/junit.hpp"
#include "report/exports/summary.hpp"
#include "support.hpp"

#include <set>

namespace paceline {
namespace {

template <typename Enum>
Enum any_of_enum(Random& random) {
  return static_cast<Enum>(random.next() % enum_names(Enum{}).size());
}

CaseResult any_result(Random& random) {
  const Outcome outcome = random.coin() ? Outcome::pass : any_of_enum<Outcome>(random);
  CaseResult result{.id = std::to_string(random.next())};
  result.status =
    status_of(outcome, Failure{.stage = any_of_enum<Stage>(random), .kind = any_of_enum<ErrorKind>(random)});
  result.verification.status = random.coin() ? VerificationStatus::match : VerificationStatus::unchecked;
  return result;
}

Record any_record(Random& random) {
  Record record{.command = random.coin() ? RecordKind::run : RecordKind::compare,
                .complete = random.unit() < 0.9,
                .fail_on_inconclusive = random.coin(),
                .fail_on_unchecked = random.coin()};
  for (std::uint64_t count = 1 + (random.next() % 3); count > 0; --count) {
    CaseResult& result = record.cases.emplace_back(any_result(random));
    if (record.command == RecordKind::compare) {
      attach_base(result, any_result(random), {{.verdict = any_of_enum<Verdict>(random), .gated = true}}, {},
                  {});
    }
  }
  return record;
}

TEST(Verdict, EveryReportObjectsExactlyIfTheExitCodeDoes) {
  Random random(15);
  std::set<ExitCode> seen;
  for (int i = 0; i < 3000; ++i) {
    const Record record = any_record(random);
    const ExitCode code = exit_code_of(record);
    seen.insert(code);
    const std::string junit = render_junit(record);
    ASSERT_EQ(contains(junit, "<failure"), code == ExitCode::finding) << junit;
    ASSERT_EQ(contains(junit, "<failure") || contains(junit, "<error"), code != ExitCode::ok) << junit;
    ASSERT_EQ(render_annotations(record).empty(), code == ExitCode::ok) << junit;
  }
  EXPECT_EQ(seen.size(), 5);
}

} // namespace
} // namespace paceline
