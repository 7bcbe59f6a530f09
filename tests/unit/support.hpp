#pragma once

#include "base/files.hpp"
#include "base/json/json.hpp"
#include "base/random.hpp"
#include "flat_series.hpp"

#include <gtest/gtest.h>

namespace paceline {

// Real captures, logs and timings: tests/data.
fs::path test_data();

// Other projects' files, which the repository does not hold. See tests/data/README.md.
fs::path external_data();

inline constexpr std::string_view k_no_external_data =
  "set PACELINE_TEST_DATA to the folder of other projects' data";

#define REQUIRE_EXTERNAL_DATA()                                                                              \
  if (!is_folder(external_data()))                                                                           \
  GTEST_SKIP() << k_no_external_data

// A table of tests/data/FOLDER/expected.json.
Json::Array expected_rows(std::string_view folder, std::string_view table);

// The value of a result that must have one.
template <typename T>
T must(Result<T> result) {
  if (!result) {
    throw std::runtime_error(result.error().message);
  }
  return detail::take_value(result);
}

template <typename T>
T must(std::optional<T> value) {
  if (!value) {
    throw std::runtime_error("no value");
  }
  return *value;
}

template <typename T>
std::string message_of(const Result<T>& result) {
  return result ? "(no error)" : result.error().message;
}

testing::AssertionResult says(std::string_view text, std::string_view part);

TempFolder temp_folder();

// `bytes` cut short or with a few bytes changed.
std::string damaged(std::string bytes, Random& random);

} // namespace paceline
