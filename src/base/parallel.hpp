#pragma once

#include <cstddef>
#include <functional>

namespace paceline {

// Calls work(0) to work(count - 1), started in that order, on at most `jobs` threads. After an interrupt no
// further call starts.
void parallel_for(std::size_t count, std::size_t jobs, const std::function<void(std::size_t)>& work);

} // namespace paceline
