#include "gpu.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <fstream>
#include <mutex>
#include <string>
#include <thread>

namespace gpu {

using Clock = std::chrono::steady_clock;
using Ticket = std::uint64_t; // a place in the queue

struct Kernel {
  std::chrono::microseconds duration;
};

struct Event {
  Ticket ticket = 0;
  Clock::time_point time;
};

namespace {

int setting(const char* name, int otherwise = 0) {
  const char* const value = std::getenv(name);
  return value != nullptr ? std::stoi(value) : otherwise;
}

class Queue {
public:
  Queue() { std::thread(&Queue::work_for_ever, this).detach(); }

  Ticket push(std::function<void()> work) {
    const std::scoped_lock lock(m_mutex);
    m_waiting.push_back(std::move(work));
    m_changed.notify_all();
    return ++m_pushed;
  }

  bool is_done(Ticket ticket) {
    const std::scoped_lock lock(m_mutex);
    return m_done >= ticket;
  }

  void await(Ticket ticket) {
    std::unique_lock lock(m_mutex);
    m_changed.wait(lock, [&] { return m_done >= ticket; });
  }

private:
  void work_for_ever() {
    std::unique_lock lock(m_mutex);
    while (true) {
      m_changed.wait(lock, [&] { return !m_waiting.empty(); });
      const std::function<void()> work = std::move(m_waiting.front());
      m_waiting.pop_front();
      lock.unlock();
      work();
      lock.lock();
      ++m_done;
      m_changed.notify_all();
    }
  }

  std::mutex m_mutex;
  std::condition_variable m_changed;
  std::deque<std::function<void()>> m_waiting;
  Ticket m_pushed = 0;
  Ticket m_done = 0;
};

Queue& queue() {
  static auto* const only = new Queue; // never destroyed, since its thread never ends
  return *only;
}

// The lock lasts as long as the process, which is kept long enough for others to run into it.
bool takes_exclusive_gpu(const char* lock_file) {
  static const int file = ::open(lock_file, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (::flock(file, LOCK_EX | LOCK_NB) != 0) {
    return false;
  }
  std::this_thread::sleep_for(std::chrono::milliseconds(300));
  return true;
}

} // namespace

Status start_driver() {
  return setting("GPU_INIT_ERROR");
}

Status count_devices(int* count) {
  *count = setting("GPU_COUNT", 2);
  return k_success;
}

Status describe(int device, const char* first_name, const char* second_name, char* name, int size) {
  std::strncpy(name, device == 0 ? first_name : second_name, static_cast<std::size_t>(size));
  return k_success;
}

Status uuid_of(int device, char* uuid) {
  std::memset(uuid, 0xa0 + device, 16);
  return k_success;
}

Status open(int device, void** context) {
  if (const char* const log = std::getenv("GPU_LOG")) {
    std::ofstream(log, std::ios::app) << device << '\n';
  }
  if (const char* const lock = std::getenv("GPU_EXCLUSIVE"); lock != nullptr && !takes_exclusive_gpu(lock)) {
    return k_busy;
  }
  make_handle(context);
  return setting("GPU_OPEN_ERROR");
}

Status make_handle(void** handle) {
  *handle = new char;
  return k_success;
}

Status allocate(void** memory, std::size_t bytes) {
  constexpr std::size_t k_alignment = 256;
  *memory = std::aligned_alloc(k_alignment, (bytes / k_alignment + 1) * k_alignment);
  if (*memory == nullptr) {
    return k_out_of_memory;
  }
  std::memset(*memory, 0, bytes);
  return k_success;
}

Status release(void* memory) {
  return enqueue([=] { std::free(memory); });
}

Status copy(void* to, const void* from, std::size_t bytes) {
  return enqueue([=] { std::memmove(to, from, bytes); });
}

Status upload(void* to, const void* from, std::size_t bytes) {
  return enqueue([to, data = std::string(static_cast<const char*>(from), bytes)] {
    data.copy(static_cast<char*>(to), data.size());
  });
}

Status fill(void* memory, std::uint32_t pattern, std::size_t pattern_bytes, std::size_t count) {
  return enqueue([=] {
    for (std::size_t i = 0; i < count; ++i) {
      std::memcpy(static_cast<char*>(memory) + (i * pattern_bytes), &pattern, pattern_bytes);
    }
  });
}

Status enqueue(std::function<void()> work) {
  queue().push(std::move(work));
  return k_success;
}

Status drain() {
  queue().await(queue().push([] {}));
  return k_success;
}

Status load_module(void** module) {
  std::this_thread::sleep_for(std::chrono::milliseconds(setting("GPU_LOAD_MS")));
  make_handle(module);
  return setting("GPU_LOAD_ERROR");
}

Status find_kernel(Kernel** kernel, const char* name) {
  const bool is_matmul = std::strstr(name, "matmul") != nullptr;
  *kernel = new Kernel{std::chrono::microseconds(is_matmul ? setting("GPU_MATMUL_US", 300) : 100)};
  return k_success;
}

Status launch(const Kernel* kernel) {
  return enqueue([kernel] {
    if (setting("GPU_MEMORY_FAULT") == 1) {
      std::fputs("Memory access fault by GPU node-2 (Agent handle: 0x55d0c0) on address 0x7f0000000000. "
                 "Reason: Page not present or supervisor privilege.\n",
                 stderr);
      std::abort();
    }
    // It spins, since a sleep would overshoot.
    for (const auto end = Clock::now() + kernel->duration; Clock::now() < end;) {
    }
  });
}

Status make_event(Event** event) {
  *event = new Event;
  return k_success;
}

Status record(Event* event) {
  event->ticket = queue().push([event] { event->time = Clock::now(); });
  return k_success;
}

Status query(const Event* event) {
  return queue().is_done(event->ticket) ? k_success : k_not_ready;
}

Status await(const Event* event) {
  queue().await(event->ticket);
  return k_success;
}

Status milliseconds_between(float* result, const Event* start, const Event* end) {
  *result = std::chrono::duration<float, std::milli>(end->time - start->time).count();
  return k_success;
}

} // namespace gpu
