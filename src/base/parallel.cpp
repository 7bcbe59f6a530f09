#include "base/parallel.hpp"

#include "base/interrupt.hpp"

#include <atomic>
#include <thread>
#include <vector>

namespace paceline {

void parallel_for(std::size_t count, std::size_t jobs, const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  const auto drain = [&] {
    for (std::size_t index = next++; index < count && interrupt_signal() == 0; index = next++) {
      work(index);
    }
  };
  std::vector<std::jthread> helpers;
  for (std::size_t i = 1; i < std::min(jobs, count); ++i) {
    helpers.emplace_back(drain);
  }
  drain();
}

} // namespace paceline
