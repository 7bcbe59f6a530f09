#pragma once

#include "trace/capture.hpp"

#include <deque>
#include <map>

namespace paceline {

// Turns nested zones into totals by name, and the zones of workgroups into dispatches. It holds all that is
// known of how IREE's drivers mark their kernels, for the Tracy and console readers alike.
class ZoneWalker {
public:
  enum class Role : std::uint8_t {
    none,
    iteration,       // one call of the model
    inline_dispatch, // local-sync: its children are the workgroups of one dispatch
    shard,           // local-task to 3.11: a worker's part of the dispatch that its text numbers
    tile,            // local-task to 3.11: its child is one workgroup
    region,          // local-task from 3.12: a worker's part of the dispatches between two barriers
    transition,      // local-task from 3.12: the worker has found the region complete
    tiles,           // local-task from 3.12: a run of workgroups, named after their kernel
  };

  using NameId = std::uint32_t;

  // Where a zone comes from. A zone can override its name, but not its role.
  struct Site {
    NameId name = 0;
    Role role = Role::none;
  };

  // The zones that are open on one thread.
  struct Thread;

  // Zones are left out of the totals while their `order` is below `first_counted`.
  ZoneWalker(CaptureFormat format, ReadOptions options, std::int64_t first_counted);

  Site site_of(std::string_view name);
  Thread& add_thread(std::string name, bool is_gpu = false);

  // `order` places the zone among the iterations. It is the start time, if there is a clock that all share.
  // `text` numbers the zone's text, or is 0.
  void enter(Thread& thread, Site site, Duration start, std::int64_t order, std::uint32_t text = 0);
  void leave(Thread& thread, Duration end);
  // For a zone that has no end.
  void abandon(Thread& thread);

  void count_from(std::int64_t order) { m_first_counted = order; }
  // The `order` at which each iteration began.
  std::vector<std::int64_t> iteration_orders() const;

  Capture& capture() { return m_capture; }
  Capture finish();

private:
  enum class Grouping : std::uint8_t { alone, by_text, by_region, by_iteration };

  // Workgroups under one enclosing zone belong to one dispatch.
  struct Group {
    std::uint32_t serial = 0; // of that zone; 0 if there is none
    std::uint32_t text = 0;
    Grouping grouping = Grouping::alone;
  };

  struct Frame {
    Frame(Site from, Duration at, std::int64_t place) : site(from), start(at), order(place) {}

    Site site;
    Group group;
    Duration start;
    Duration children{};
    std::int64_t order;
    bool has_children = false;
  };

  // One thread's unbroken share of a dispatch.
  struct Piece {
    NameId name = 0;
    Group group;
    std::int64_t order = 0;
    Duration start{};
    Duration end{};
    Duration busy{};
  };

  struct NameFacts {
    Role role = Role::none;
    bool of_runtime = false;
    bool selected = false;
    bool is_kernel_zone = false;
    Overhead overhead = Overhead::other;
  };

  bool is_kernel(const Thread& thread, const Frame& frame, Role parent) const;
  void add_piece(Thread& thread, const Frame& frame, Duration end);
  void make_dispatches();
  Overhead kind_of_transfers() const;
  void place_overhead();

  ReadOptions m_options;
  std::int64_t m_first_counted;
  Capture m_capture; // its zones are indexed by NameId until the end
  std::vector<NameFacts> m_facts;
  std::map<std::string, NameId, std::less<>> m_ids;
  std::deque<Thread> m_threads;
  std::deque<Piece> m_pieces;
  std::vector<Duration> m_region_ends;
  std::vector<std::pair<std::int64_t, Iteration>> m_iterations; // with their order
  std::uint32_t m_last_serial = 0;
};

struct ZoneWalker::Thread {
  std::uint32_t index = 0;
  bool is_gpu = false;
  std::vector<Frame> open;
  Piece* last_piece = nullptr;
  std::optional<Duration> last_region_end;
};

} // namespace paceline
