#pragma once

#include "base/files.hpp"
#include "base/random.hpp"
#include "flat_series.hpp"

#include <gtest/gtest.h>

namespace paceline {

// Real captures, logs and models, which are kept beside the checkout in ../shared/data.
fs::path shared_data();

#define REQUIRE_SHARED_DATA()                                                                                \
  if (!is_folder(shared_data()))                                                                             \
  GTEST_SKIP() << "../shared/data is missing"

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
