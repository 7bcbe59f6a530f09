#include "trace/tracy/tracy.hpp"

#include "trace/tracy/tables.hpp"
#include "trace/zone_walker.hpp"

#include <limits>
#include <queue>

namespace paceline {
namespace {

constexpr std::size_t k_deepest_nesting = 1024;
constexpr std::size_t k_most_threads = 65536;
constexpr std::int64_t k_from_the_start = std::numeric_limits<std::int64_t>::min();

#pragma pack(push, 1)
struct ZoneHead {
  std::int16_t location;
  std::uint64_t start;
  std::uint32_t extra;
  std::uint32_t children;
};

struct GpuZoneHead {
  std::uint64_t cpu_start;
  std::uint64_t gpu_start;
  std::int16_t location;
  std::array<char, 5> stack_and_thread;
  std::uint64_t children;
};

struct Allocation {
  std::uint64_t address;
  std::uint64_t size;
  std::array<char, 6> stacks;
  std::uint64_t time;
  std::int64_t lifetime; // negative if it was never freed
  std::uint32_t threads;
};
#pragma pack(pop)

// Times are stored as deltas. The sum is unsigned, so that a damaged file cannot cause a signed overflow.
class RunningClock {
public:
  Duration advance(std::uint64_t difference) {
    return Duration(static_cast<std::int64_t>(m_now += difference));
  }

private:
  std::uint64_t m_now = 0;
};

class TracyReader {
public:
  TracyReader(TracyStream& in, TracyTables tables, ZoneWalker& walker)
    : m_in(in),
      m_tables(std::move(tables)),
      m_walker(walker),
      m_names(m_tables.string_ends.size() + 1, k_unknown) {}

  void read() {
    m_walker.capture().version =
      fmt::format("{}.{}.{}", m_tables.version[0], m_tables.version[1], m_tables.version[2]);
    m_in.skip(16); // the numbers of zones and of lists
    read_list(m_in, [&] { read_thread(); });
    m_in.skip(16);
    read_list(m_in, [&] { read_gpu_context(); });
    const bool has_all_zones = m_in.ok();
    read_list(m_in, [&] { // plots
      m_in.skip(4 + 4 + 8 + (3 * 8));
      skip_list(m_in, 16);
    });
    read_pools();
    if (!m_in.ok()) {
      m_walker.capture().damage = has_all_zones ? "the file is cut short or damaged after its zones"
                                                : "the file is cut short or damaged among its zones";
    }
  }

private:
  static constexpr ZoneWalker::NameId k_unknown = ~ZoneWalker::NameId{0};

  bool is_at_least(TracyVersion version) const { return m_tables.version >= version; }

  ZoneWalker::Site site_of(std::int16_t id) {
    ZoneWalker::Site& site = m_sites[static_cast<std::uint16_t>(id)];
    if (site.name == k_unknown) [[unlikely]] {
      const TracyTables::Location location = m_tables.location(id);
      site = m_walker.site_of(location.name.empty() ? location.function : location.name);
    }
    return site;
  }

  // `number` is 1 + an index into the strings.
  ZoneWalker::NameId name_of(std::uint32_t number) {
    if (m_names[number] == k_unknown) [[unlikely]] {
      m_names[number] = m_walker.site_of(m_tables.string(number - 1)).name;
    }
    return m_names[number];
  }

  ZoneWalker::Thread& add_thread(std::string name, bool is_gpu) {
    if (m_walker.capture().threads.size() >= k_most_threads) {
      m_in.fail();
    }
    return m_walker.add_thread(std::move(name), is_gpu);
  }

  void read_thread() {
    const auto id = m_in.read<std::uint64_t>();
    m_in.skip(8 + 8 + 1 + (is_at_least({0, 11, 1}) ? 4U : 0U));
    const auto name = m_tables.thread_names.find(id);
    ZoneWalker::Thread& thread =
      add_thread(name != m_tables.thread_names.end() ? std::string(name->second) : std::to_string(id), false);
    RunningClock clock;
    read_zones(thread, clock, m_in.read<std::uint32_t>());
    skip_list(m_in, 8);  // messages
    skip_list(m_in, 11); // samples of context switches
    skip_list(m_in, 11); // samples
  }

  void read_zones(ZoneWalker::Thread& thread, RunningClock& clock, std::uint32_t count) {
    for (; count > 0; --count) {
      const auto head = m_in.read<ZoneHead>();
      if (!m_in.ok() || thread.open.size() >= k_deepest_nesting) {
        m_in.fail();
        return;
      }
      ZoneWalker::Site site = site_of(head.location);
      const TracyTables::Extra extra =
        head.extra < m_tables.extras.size() ? m_tables.extras[head.extra] : TracyTables::Extra();
      if (extra.name != 0 && extra.name < m_names.size()) {
        site.name = name_of(extra.name);
      }
      const Duration start = clock.advance(head.start);
      m_walker.enter(thread, site, start, start.count(), extra.text < m_names.size() ? extra.text : 0);
      if (head.children > 0) {
        read_zones(thread, clock, head.children);
      }
      const Duration end = clock.advance(m_in.read<std::uint64_t>());
      if (m_in.ok()) {
        m_walker.leave(thread, end);
      }
    }
  }

  void read_gpu_context() {
    m_in.skip(8 + 1 + 8 + 4 + 1);
    const std::string_view name = m_tables.string(read_24_bits(m_in) - std::uint64_t{1});
    m_in.skip(8);
    if (is_at_least({0, 12, 4})) {
      skip_list(m_in, 11); // the names of notes
    }
    read_list(m_in, [&] {
      m_in.skip(8);
      RunningClock cpu_clock;
      RunningClock gpu_clock;
      read_gpu_zones(add_thread(name.empty() ? "GPU" : std::string(name), true), cpu_clock, gpu_clock);
    });
    if (is_at_least({0, 12, 4})) {
      read_list(m_in, [&] { // notes
        m_in.skip(2);
        skip_list(m_in, 16);
      });
    }
  }

  void read_gpu_zones(ZoneWalker::Thread& queue, RunningClock& cpu_clock, RunningClock& gpu_clock,
                      std::optional<std::uint64_t> known_count = {}) {
    for (auto count = known_count ? *known_count : m_in.read<std::uint64_t>(); count > 0; --count) {
      const auto head = m_in.read<GpuZoneHead>();
      if (!m_in.ok() || queue.open.size() >= k_deepest_nesting) {
        m_in.fail();
        return;
      }
      // The GPU's clock may be far from the CPU's, so the CPU's issue time decides which call a zone belongs
      // to.
      m_walker.enter(queue, site_of(head.location), gpu_clock.advance(head.gpu_start),
                     cpu_clock.advance(head.cpu_start).count());
      read_gpu_zones(queue, cpu_clock, gpu_clock, std::uint64_t{head.children});
      cpu_clock.advance(m_in.read<std::uint64_t>());
      const Duration end = gpu_clock.advance(m_in.read<std::uint64_t>());
      m_in.skip(is_at_least({0, 12, 4}) ? 2 : 0);
      if (m_in.ok()) {
        m_walker.leave(queue, end);
      }
    }
  }

  void read_pools() {
    constexpr std::uint64_t k_most_pools = 65536;
    const auto count = m_in.read<std::uint64_t>();
    m_in.skip(8);
    for (std::uint64_t i = 0; i < std::min(count, k_most_pools) && m_in.ok(); ++i) {
      if (MemoryPool pool = read_pool(); pool.allocations > 0 && m_in.ok()) {
        m_walker.capture().pools.push_back(std::move(pool));
      }
    }
  }

  // The file has no peak, so allocations and frees are played back in the order of their times.
  MemoryPool read_pool() {
    const auto key = m_in.read<std::uint64_t>();
    const auto name = m_tables.client_strings.find(key);
    MemoryPool pool{
      .name = std::string(key == 0 || name == m_tables.client_strings.end() ? "default" : name->second)};
    const auto count = m_in.read<std::uint64_t>();
    m_in.skip(16);

    using Free = std::pair<std::uint64_t, std::uint64_t>; // time and size
    std::priority_queue<Free, std::vector<Free>, std::greater<>> frees;
    const auto free_until = [&](std::uint64_t time) {
      for (; !frees.empty() && frees.top().first <= time; frees.pop()) {
        pool.live_bytes -= frees.top().second;
        ++pool.frees;
      }
    };
    for (std::uint64_t now = 0; pool.allocations < count && m_in.ok(); ++pool.allocations) {
      const auto allocation = m_in.read<Allocation>();
      free_until(now += allocation.time);
      pool.allocated_bytes += allocation.size;
      pool.peak_bytes = std::max(pool.peak_bytes, pool.live_bytes += allocation.size);
      if (allocation.lifetime >= 0) {
        frees.emplace(now + static_cast<std::uint64_t>(allocation.lifetime), std::uint64_t{allocation.size});
      }
    }
    free_until(~std::uint64_t{0});
    m_in.skip(32);
    return pool;
  }

  TracyStream& m_in;
  TracyTables m_tables;
  ZoneWalker& m_walker;
  std::vector<ZoneWalker::Site> m_sites{65536, {k_unknown}}; // by location
  std::vector<ZoneWalker::NameId> m_names;                   // by string number
};

Result<> walk(ByteSource& source, ZoneWalker& walker) {
  TracyStream in(source);
  TracyReader(in, TRY(read_tracy_tables(in)), walker).read();
  return {};
}

// The file stores one thread after another, so a first pass must find when the counted iterations begin.
Result<Capture> read_twice(ByteSource& source, const ReadOptions& options) {
  const bool can_rewind = source.rewind();
  std::string packed;
  for (std::string_view part; !can_rewind && !(part = source.take(65536)).empty();) {
    packed += part;
  }
  std::vector<std::int64_t> starts;
  {
    ByteSource first_pass(packed);
    ZoneWalker scout(CaptureFormat::tracy, {}, k_from_the_start);
    TRY(walk(can_rewind ? source : first_pass, scout));
    starts = scout.iteration_orders();
  }
  ByteSource second_pass(packed);
  ZoneWalker walker(CaptureFormat::tracy, options,
                    options.skipped_iterations < starts.size() ? starts[options.skipped_iterations]
                                                               : std::numeric_limits<std::int64_t>::max());
  TRY(walk(source.rewind() ? source : second_pass, walker));
  return walker.finish();
}

} // namespace

Result<Capture> read_tracy(ByteSource& source, const ReadOptions& options) {
  if (options.skipped_iterations > 0) {
    return read_twice(source, options);
  }
  ZoneWalker walker(CaptureFormat::tracy, options, k_from_the_start);
  TRY(walk(source, walker));
  return walker.finish();
}

} // namespace paceline
