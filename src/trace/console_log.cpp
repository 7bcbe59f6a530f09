#include "trace/console_log.hpp"

#include "trace/zone_walker.hpp"

#include <limits>

namespace paceline {
namespace {

constexpr std::size_t k_longest_line = 16384; // a longer one is read in pieces
constexpr std::size_t k_deepest_console_nesting = 256;
constexpr std::size_t k_most_console_threads = 16384;
constexpr std::int64_t k_never = std::numeric_limits<std::int64_t>::max();

// "[0000445C][iree-worker-0   ]   ► name (file.c:12)"
struct TraceLine {
  std::string_view thread_id;
  std::string_view thread_name;
  std::size_t depth = 0; // the zones that were open around it
  std::string_view symbol;
  std::string_view text;
};

std::optional<TraceLine> parse_line(std::string_view line) {
  constexpr std::size_t k_id_digits = 8;
  for (auto middle = line.find("]["); middle != std::string_view::npos;
       middle = line.find("][", middle + 1)) {
    const std::size_t open = line.substr(0, middle).find_last_not_of("0123456789ABCDEF");
    const std::size_t close = line.find("] ", middle + 2);
    if (open == std::string_view::npos || line[open] != '[' || middle - open <= k_id_digits ||
        close == std::string_view::npos) {
      continue;
    }
    const std::string_view rest = line.substr(close + 2);
    const std::size_t depth = std::min(rest.find_first_not_of(' '), rest.size());
    const auto [symbol, text] =
      split_once(rest.substr(depth), " ").value_or(std::pair(rest.substr(depth), ""));
    return TraceLine{line.substr(open + 1, middle - open - 1),
                     trim(line.substr(middle + 2, close - middle - 2)), depth, symbol, text};
  }
  return std::nullopt;
}

// Searches from the right, because IREE prints arbitrary bytes in place of a long name on an end line.
std::optional<Duration> duration_in(std::string_view text) {
  const std::size_t mark = text.rfind(" t = ");
  const auto number = mark != std::string_view::npos ? split_once(text.substr(mark + 5), "ns") : std::nullopt;
  const auto nanoseconds = number ? parse_number<std::int64_t>(number->first) : std::nullopt;
  return nanoseconds && *nanoseconds >= 0 && Duration(*nanoseconds) <= k_longest_span
           ? std::optional(Duration(*nanoseconds))
           : std::nullopt;
}

class ConsoleReader {
public:
  explicit ConsoleReader(const ReadOptions& options)
    : m_walker(CaptureFormat::console, options, options.skipped_iterations > 0 ? k_never : 0),
      m_iterations_to_skip(options.skipped_iterations) {}

  void read(std::string_view text) {
    ++m_line_number;
    const std::optional<TraceLine> line = parse_line(text);
    if (!line) {
      if (m_awaiting_duration != nullptr) {
        close_zone(*m_awaiting_duration, text);
      }
      return;
    }
    if (m_awaiting_duration != nullptr) {
      m_walker.abandon(*std::exchange(m_awaiting_duration, nullptr)->zones);
    }
    if (line->symbol == "●" || line->symbol == "◌") {
      read_allocation(*line);
    } else if (line->symbol != "►" && line->symbol != "◄") {
      return;
    } else if (line->depth >= k_deepest_console_nesting ||
               (m_threads.size() >= k_most_console_threads && !m_threads.contains(line->thread_id))) {
      ++m_walker.capture().lost_events;
    } else if (line->symbol == "►") {
      begin(thread_of(*line), *line);
    } else {
      end(thread_of(*line), *line);
    }
  }

  Result<Capture> finish() {
    if (m_threads.empty()) {
      return bad_input("it is not an .ireeprof or .tracy file, and has no line of IREE's console tracing, "
                       "which goes to stderr");
    }
    for (auto& [name, pool] : m_pools) {
      pool.totals.name = name;
      m_walker.capture().pools.push_back(pool.totals);
    }
    return m_walker.finish();
  }

private:
  struct Thread {
    ZoneWalker::Thread* zones = nullptr;
    std::size_t outer_depth = 0; // zones that were open before the log began
    Duration now{};              // made up, by laying zones end to end
  };

  struct Pool {
    MemoryPool totals;
    std::map<std::string, std::uint64_t, std::less<>> sizes; // of what is live, by address
  };

  Thread& thread_of(const TraceLine& line) {
    auto known = m_threads.find(line.thread_id);
    if (known == m_threads.end()) {
      known =
        m_threads.emplace(line.thread_id, Thread{&m_walker.add_thread(std::string(line.thread_id))}).first;
    }
    // A thread gets its name some time after it starts.
    if (std::string& name = m_walker.capture().threads[known->second.zones->index];
        !line.thread_name.empty() && name != line.thread_name) {
      name = line.thread_name;
    }
    return known->second;
  }

  // The indentation gives the number of open zones. If our stack disagrees, the log has lost lines.
  void unwind_to(Thread& thread, std::size_t depth) {
    while (!thread.zones->open.empty() && thread.outer_depth + thread.zones->open.size() > depth) {
      m_walker.abandon(*thread.zones);
    }
    if (thread.zones->open.empty()) {
      thread.outer_depth = depth;
    }
  }

  void begin(Thread& thread, const TraceLine& line) {
    unwind_to(thread, line.depth);
    const ZoneWalker::Site site = m_walker.site_of(line.text.substr(0, line.text.rfind(" (")));
    if (site.role == ZoneWalker::Role::iteration && m_iterations_begun++ == m_iterations_to_skip &&
        m_iterations_to_skip > 0) {
      m_walker.count_from(m_line_number);
    }
    m_walker.enter(*thread.zones, site, thread.now, m_line_number);
  }

  void end(Thread& thread, const TraceLine& line) {
    unwind_to(thread, line.depth + 1);
    if (thread.zones->open.empty() || thread.outer_depth + thread.zones->open.size() != line.depth + 1) {
      ++m_walker.capture().lost_events; // its begin line is missing
    } else {
      close_zone(thread, line.text);
    }
  }

  void close_zone(Thread& thread, std::string_view text) {
    const std::optional<Duration> duration = duration_in(text);
    m_awaiting_duration = duration ? nullptr : &thread; // the garbage in a name may have held a line break
    if (duration) {
      thread.now = thread.zones->open.back().start;
      accumulate(thread.now, *duration);
      m_walker.leave(*thread.zones, thread.now);
    }
  }

  // "heap alloc 0x55b1 (64)" or "heap free 0x55b1"
  void read_allocation(const TraceLine& line) {
    const auto parts = split_once(line.text, line.symbol == "●" ? " alloc " : " free ");
    const auto words = split_words(parts ? parts->second : "", " ()\r");
    if (!parts || words.empty()) {
      return;
    }
    Pool& pool = m_pools[std::string(parts->first)];
    if (line.symbol == "●") {
      const std::uint64_t size = parse_number<std::uint64_t>(words.back()).value_or(0);
      pool.sizes[std::string(words.front())] = size;
      ++pool.totals.allocations;
      pool.totals.allocated_bytes += size;
      pool.totals.peak_bytes = std::max(pool.totals.peak_bytes, pool.totals.live_bytes += size);
    } else if (const auto live = pool.sizes.find(words.front()); live != pool.sizes.end()) {
      ++pool.totals.frees;
      pool.totals.live_bytes -= live->second;
      pool.sizes.erase(live);
    }
  }

  ZoneWalker m_walker;
  std::map<std::string, Thread, std::less<>> m_threads; // by id
  std::map<std::string, Pool> m_pools;
  Thread* m_awaiting_duration = nullptr;
  std::int64_t m_line_number = 0;
  std::uint32_t m_iterations_begun = 0;
  std::uint32_t m_iterations_to_skip;
};

} // namespace

Result<Capture> read_console_log(ByteSource& source, const ReadOptions& options) {
  if (source.peek(2) == "\xFF\xFE" || source.peek(2) == "\xFE\xFF") {
    return bad_input("it is in UTF-16; save it as UTF-8");
  }
  ConsoleReader reader(options);
  for (std::string_view ahead; !(ahead = source.peek(k_longest_line)).empty();) {
    const std::string_view line = ahead.substr(0, ahead.find('\n'));
    reader.read(line);
    source.take(std::min(line.size() + 1, ahead.size()));
  }
  return reader.finish();
}

std::string without_console_zones(std::string_view text) {
  std::string rest;
  for (const std::string_view line : split_lines(text)) {
    if (!parse_line(line)) {
      rest.append(line).push_back('\n');
    }
  }
  return rest;
}

} // namespace paceline
