#include "trace/zone_walker.hpp"

namespace paceline {
namespace {

using Role = ZoneWalker::Role;

Role role_of(std::string_view name) {
  static constexpr auto k_roles = std::to_array<std::pair<std::string_view, Role>>({
    {"BenchmarkIteration", Role::iteration},
    {"iree_hal_local_executable_issue_dispatch_inline", Role::inline_dispatch},
    {"iree_task_dispatch_shard_execute", Role::shard},
    {"iree_hal_task_cmd_dispatch_tile", Role::tile},
    {"iree_hal_cmd_dispatch_tile", Role::tile},
    {"iree_hal_local_task_process_region", Role::region},
    {"iree_hal_local_task_region_transition", Role::transition},
    {"iree_hal_cmd_execute_dispatch_tiles", Role::tiles},
  });
  const auto* const known = std::ranges::find(k_roles, name, &std::pair<std::string_view, Role>::first);
  return known != k_roles.end() ? known->second : Role::none;
}

Overhead overhead_of(std::string_view name) {
  static constexpr auto k_zones = std::to_array<std::pair<std::string_view, Overhead>>({
    {"iree_hal_buffer_map_copy", Overhead::copy},
    {"iree_hal_buffer_map_read", Overhead::copy},
    {"iree_hal_buffer_map_write", Overhead::copy},
    {"iree_hal_buffer_map_fill", Overhead::fill},
    {"iree_hal_allocator_allocate_buffer", Overhead::allocation},
    {"iree_hal_heap_buffer_destroy", Overhead::allocation},
  });
  const auto* const known = std::ranges::find(k_zones, name, &std::pair<std::string_view, Overhead>::first);
  return known != k_zones.end() ? known->second : Overhead::other;
}

template <typename T>
std::uint32_t count_up_to(const std::vector<T>& sorted, T value) {
  return static_cast<std::uint32_t>(std::ranges::upper_bound(sorted, value) - sorted.begin());
}

} // namespace

ZoneWalker::ZoneWalker(CaptureFormat format, ReadOptions options, std::int64_t first_counted)
  : m_options(std::move(options)), m_first_counted(first_counted), m_capture{.format = format} {}

ZoneWalker::Site ZoneWalker::site_of(std::string_view name) {
  auto known = m_ids.find(name);
  if (known == m_ids.end()) {
    known = m_ids.emplace(name, static_cast<NameId>(m_facts.size())).first;
    m_capture.zones.push_back({.name = std::string(name)});
    m_facts.push_back({
      .role = role_of(name),
      .of_runtime = name.starts_with("iree_"),
      .selected =
        std::ranges::any_of(m_options.zones, [&](const std::string& glob) { return glob_match(glob, name); }),
      .is_kernel_zone = !m_options.kernel_zone.empty() && glob_match(m_options.kernel_zone, name),
      .overhead = overhead_of(name),
    });
  }
  return {known->second, m_facts[known->second].role};
}

ZoneWalker::Thread& ZoneWalker::add_thread(std::string name, bool is_gpu) {
  m_capture.threads.push_back(std::move(name));
  return m_threads.emplace_back(Thread{static_cast<std::uint32_t>(m_threads.size()), is_gpu});
}

void ZoneWalker::enter(Thread& thread, Site site, Duration start, std::int64_t order, std::uint32_t text) {
  // Constructed in place. Copying a Frame from the stack costs a quarter of the total read time.
  Frame& frame = thread.open.emplace_back(site, start, order);
  if (site.role == Role::inline_dispatch) {
    frame.group.serial = ++m_last_serial;
  } else if (site.role == Role::shard) {
    frame.group = {++m_last_serial, text, text != 0 ? Grouping::by_text : Grouping::by_iteration};
  } else if (site.role == Role::region) {
    frame.group = {++m_last_serial, 0, m_capture.has_clock() ? Grouping::by_region : Grouping::by_iteration};
  } else if (thread.open.size() > 1) {
    frame.group = thread.open[thread.open.size() - 2].group;
  }
}

void ZoneWalker::abandon(Thread& thread) {
  const std::size_t depth = thread.open.size();
  m_capture.lacks_kernels |=
    is_kernel(thread, thread.open.back(), depth > 1 ? thread.open[depth - 2].site.role : Role::none);
  thread.open.pop_back();
  ++m_capture.unfinished_events;
}

void ZoneWalker::leave(Thread& thread, Duration end) {
  const Frame& frame = thread.open.back();
  if (frame.start < 0ns || end < frame.start || end > k_latest_time || end - frame.start > k_longest_span) {
    abandon(thread);
    return;
  }
  const Duration span = end - frame.start;
  Role parent_role = Role::none;
  if (thread.open.size() > 1) {
    Frame& parent = thread.open[thread.open.size() - 2];
    accumulate(parent.children, span);
    parent.has_children = true;
    parent_role = parent.site.role;
  }
  if (frame.order >= m_first_counted) {
    Zone& zone = m_capture.zones[frame.site.name];
    ++zone.count;
    accumulate(zone.total, span);
    accumulate(zone.self, std::max(span - frame.children, 0ns));
    if (m_facts[frame.site.name].selected) {
      zone.events.push_back({frame.start, span, thread.index});
    }
  }
  if (is_kernel(thread, frame, parent_role)) {
    add_piece(thread, frame, end);
  } else if (const Overhead what = m_facts[frame.site.name].overhead; what != Overhead::other) {
    m_capture.overhead.push_back({what, 0, frame.start, span});
  }
  if (frame.site.role == Role::iteration) {
    m_iterations.emplace_back(frame.order, Iteration{frame.start, span});
  } else if (frame.site.role == Role::region) {
    thread.last_region_end = end;
    if (span - frame.children >= k_shortest_transfer) { // a region's copies and fills have no zones
      m_capture.overhead.push_back({Overhead::copy_or_fill, 0, frame.start, span});
    }
  } else if (frame.site.role == Role::transition && thread.last_region_end) {
    // Another worker may begin the next region before this zone does, so the boundary lies where the work
    // ended.
    m_region_ends.push_back(*thread.last_region_end);
  }
  thread.open.pop_back();
}

inline bool ZoneWalker::is_kernel(const Thread& thread, const Frame& frame, Role parent) const {
  const NameFacts& facts = m_facts[frame.site.name];
  if (!m_options.kernel_zone.empty()) {
    return facts.is_kernel_zone;
  }
  // Kernels are recognized by their position, not their names: many runtime zones contain "dispatch", and
  // some kernels do not.
  return !facts.of_runtime && (parent == Role::inline_dispatch || parent == Role::tile ||
                               frame.site.role == Role::tiles || (thread.is_gpu && !frame.has_children));
}

void ZoneWalker::add_piece(Thread& thread, const Frame& frame, Duration end) {
  Piece* const last = thread.last_piece;
  if (last != nullptr && frame.group.serial != 0 && last->group.serial == frame.group.serial &&
      last->name == frame.site.name) {
    last->end = std::max(last->end, end);
    accumulate(last->busy, end - frame.start);
  } else {
    thread.last_piece = &m_pieces.emplace_back(
      Piece{frame.site.name, frame.group, frame.order, frame.start, end, end - frame.start});
  }
}

std::vector<std::int64_t> ZoneWalker::iteration_orders() const {
  std::vector<std::int64_t> orders(m_iterations.size());
  std::ranges::transform(m_iterations, orders.begin(), [](const auto& iteration) { return iteration.first; });
  std::ranges::sort(orders);
  return orders;
}

void ZoneWalker::make_dispatches() {
  const std::vector<std::int64_t> orders = iteration_orders();
  std::ranges::sort(m_region_ends);
  constexpr std::uint32_t k_none = ~std::uint32_t{0};
  std::vector<std::uint32_t> kernel_of(m_facts.size(), k_none);

  // A chained hash table: each text, region or iteration number heads a short list of its dispatches.
  std::array<std::vector<std::uint32_t>, 4> latest_by_number; // by Grouping
  std::vector<std::uint32_t> earlier;
  std::vector<Dispatch>& dispatches = m_capture.dispatches;
  dispatches.reserve(m_pieces.size());
  for (; !m_pieces.empty(); m_pieces.pop_front()) {
    const Piece& piece = m_pieces.front();
    const Grouping grouping = piece.group.grouping;
    std::uint32_t& kernel = kernel_of[piece.name];
    if (kernel == k_none) {
      kernel = static_cast<std::uint32_t>(m_capture.kernels.size());
      m_capture.kernels.push_back({m_capture.zones[piece.name].name});
    }
    const std::uint32_t iterations_begun = count_up_to(orders, piece.order);
    std::uint32_t number =
      grouping == Grouping::by_region ? count_up_to(m_region_ends, piece.start) : piece.group.text;
    if (grouping == Grouping::by_iteration) {
      number = iterations_begun;
      m_capture.kernels[kernel].counted = false;
    }
    std::vector<std::uint32_t>& latest = latest_by_number[static_cast<std::size_t>(grouping)];
    latest.resize(std::max<std::size_t>(latest.size(), std::size_t{number} + 1), k_none);

    constexpr int k_longest_search = 4096;
    std::uint32_t same = grouping == Grouping::alone ? k_none : latest[number];
    for (int steps = 0; same != k_none && dispatches[same].kernel != kernel; ++steps) {
      same = steps < k_longest_search ? earlier[same] : k_none;
    }
    if (same == k_none) {
      same = static_cast<std::uint32_t>(dispatches.size());
      earlier.push_back(std::exchange(latest[number], same));
      dispatches.push_back({kernel, iterations_begun - 1, piece.start}); // 0 - 1 wraps to k_no_iteration
    }
    Dispatch& dispatch = dispatches[same];
    const Duration end = std::max(dispatch.start + dispatch.span, piece.end);
    dispatch.start = std::min(dispatch.start, piece.start);
    accumulate(dispatch.busy, piece.busy);
    dispatch.span =
      std::min(grouping == Grouping::by_iteration ? dispatch.busy : end - dispatch.start, k_longest_span);
  }
}

// Guesses whether unclassified transfers are copies or fills, from the commands that the program recorded.
Overhead ZoneWalker::kind_of_transfers() const {
  const auto has_command = [&](std::string_view verb) {
    return m_ids.contains(fmt::format("iree_hal_command_buffer_{}_buffer", verb)) ||
           m_ids.contains(fmt::format("iree_hal_device_queue_{}", verb));
  };
  const bool copies = has_command("copy") || has_command("update");
  if (has_command("fill")) {
    return copies ? Overhead::copy_or_fill : Overhead::fill;
  }
  return copies ? Overhead::copy : Overhead::other;
}

// Assigns each overhead span to its call, and drops those outside any call.
void ZoneWalker::place_overhead() {
  const std::vector<Iteration>& iterations = m_capture.iterations;
  const Overhead transfers = kind_of_transfers();
  for (OverheadSpan& one : m_capture.overhead) {
    const auto next = std::ranges::upper_bound(iterations, one.start, {}, &Iteration::start);
    const bool is_in_call =
      m_capture.has_clock() && next != iterations.begin() && one.start < (next - 1)->start + (next - 1)->span;
    one.iteration = is_in_call ? static_cast<std::uint32_t>(next - 1 - iterations.begin()) : k_no_iteration;
    one.what = one.what == Overhead::copy_or_fill ? transfers : one.what;
  }
  std::erase_if(m_capture.overhead, [](const OverheadSpan& one) {
    return one.iteration == k_no_iteration || one.what == Overhead::other;
  });
}

Capture ZoneWalker::finish() {
  for (Thread& thread : m_threads) {
    while (!thread.open.empty()) {
      abandon(thread);
    }
  }
  make_dispatches();
  std::ranges::sort(m_iterations, {}, [](const auto& iteration) { return iteration.first; });
  for (const auto& [order, iteration] : m_iterations) {
    m_capture.iterations.push_back(iteration);
  }
  place_overhead();
  std::erase_if(m_capture.zones, [](const Zone& zone) { return zone.count == 0; });
  std::ranges::stable_sort(m_capture.zones, std::greater(), &Zone::total);
  return std::move(m_capture);
}

} // namespace paceline
