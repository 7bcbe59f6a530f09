#include "trace/ireeprof.hpp"

#include "base/bytes.hpp"
#include "trace/command_gaps.hpp"

#include <map>

namespace paceline {
namespace {

constexpr std::size_t k_file_header_size = 24;
constexpr std::size_t k_record_header_size = 104;
constexpr std::size_t k_longest_item = 65536;
constexpr std::uint64_t k_host_event_size = 152;
constexpr std::uint64_t k_most_reserved = 500'000;
constexpr std::string_view k_type_prefix = "application/vnd.iree.hal.profile.";

enum class Content : std::uint8_t { other, functions, commands, host_events, device_events, clock_samples };

Content content_of(std::string_view type) {
  const std::string_view suffix = type.starts_with(k_type_prefix) ? type.substr(k_type_prefix.size()) : "";
  if (suffix == "executable-functions" || suffix == "executable-exports") {
    return Content::functions;
  }
  if (suffix == "command-operations") {
    return Content::commands;
  }
  if (suffix == "host-execution-events") {
    return Content::host_events;
  }
  if (suffix == "dispatch-events") {
    return Content::device_events;
  }
  return suffix == "clock-correlations" ? Content::clock_samples : Content::other;
}

// The values of these two enums are those of the file format.
enum class HostEvent : std::uint8_t {
  dispatch = 2,
  execute,
  copy,
  fill,
  update,
  read,
  write,
  alloca,
  dealloca
};
enum class Operation : std::uint8_t { barrier = 1, dispatch, fill, copy, update };

Overhead overhead_of(HostEvent event) {
  if (event == HostEvent::fill) {
    return Overhead::fill;
  }
  if (event >= HostEvent::copy && event <= HostEvent::write) {
    return Overhead::copy;
  }
  return event == HostEvent::alloca || event == HostEvent::dealloca ? Overhead::allocation : Overhead::other;
}

CommandList::Kind kind_of(Operation operation) {
  using enum CommandList::Kind;
  if (operation == Operation::barrier) {
    return barrier;
  }
  if (operation == Operation::fill) {
    return fill;
  }
  return operation == Operation::copy || operation == Operation::update ? copy : other;
}

// The file has no record of a call, so one is taken to last from its first event to its last.
void stretch(Iteration& iteration, Duration start, Duration end) {
  const bool is_first = iteration.span == 0ns;
  end = is_first ? end : std::max(end, iteration.start + iteration.span);
  iteration.start = is_first ? start : std::min(start, iteration.start);
  iteration.span = end - iteration.start;
}

struct ClockSample {
  std::uint64_t tick = 0;
  std::uint64_t host_ns = 0;
};

// A GPU's events, in its own ticks until its clock samples have all been read.
struct DeviceTimeline {
  struct Event {
    std::uint32_t kernel = 0;
    std::uint32_t iteration = 0;
    std::uint64_t start = 0;
    std::uint64_t end = 0;
  };

  std::vector<Event> events;
  std::optional<ClockSample> first_sample;
  ClockSample last_sample;
};

class ProfileReader {
public:
  explicit ProfileReader(ByteSource& source) : m_source(source) {}

  Result<Capture> read() {
    const std::string_view header = m_source.peek(k_file_header_size);
    const auto header_size = load<std::uint32_t>(header, 8);
    if (!header.starts_with(k_ireeprof_magic) || header.size() < k_file_header_size ||
        header_size < k_file_header_size) {
      return bad_input("the profile's header is cut short or damaged");
    }
    if (const auto major = load<std::uint16_t>(header, 4); major != 1) {
      return bad_input("the profile has format version {}, and only version 1 is known; update paceline",
                       major);
    }
    const auto file_size = load<std::uint64_t>(header, 16); // 0 until the writer closes the file
    m_capture.version = fmt::format("1.{}", load<std::uint16_t>(header, 6));
    // Growing by steps would touch twice the memory. What is reserved and not used costs nothing.
    m_capture.dispatches.reserve(std::min(file_size / k_host_event_size, k_most_reserved));
    bool whole = m_source.skip(header_size);
    while (whole && (file_size == 0 ? !m_source.peek(1).empty() : m_source.position() < file_size)) {
      whole = read_record();
    }
    if (!whole) {
      m_capture.damage = fmt::format("the file is cut short or damaged near byte {}", m_source.position());
    } else if (file_size == 0) {
      m_capture.damage = "the profiled program did not close the file";
    }
    for (const auto& [device, timeline] : m_devices) {
      convert_ticks(timeline);
    }
    return std::move(m_capture);
  }

private:
  bool read_record() {
    const std::string_view header = m_source.peek(k_record_header_size);
    const auto record_size = load<std::uint64_t>(header, 0);
    const auto payload_size = load<std::uint64_t>(header, 8);
    const std::uint64_t header_size = load<std::uint32_t>(header, 56);
    const std::uint64_t type_size = load<std::uint32_t>(header, 60);
    const std::uint64_t name_size = load<std::uint32_t>(header, 64);
    const auto device = load<std::uint32_t>(header, 68);
    const auto dropped = load<std::uint64_t>(header, 88);
    if (header.size() < k_record_header_size || header_size < k_record_header_size ||
        type_size > k_longest_item || payload_size > record_size ||
        record_size - payload_size != header_size + type_size + name_size || !m_source.skip(header_size)) {
      return false;
    }
    const Content content = content_of(m_source.take(type_size));
    m_capture.lost_events += dropped;
    if (content == Content::other) {
      return m_source.skip(name_size + payload_size);
    }
    if (content == Content::host_events || content == Content::device_events) {
      m_capture.iterations.emplace_back();
    }
    return m_source.skip(name_size) && read_items(content, payload_size, device);
  }

  bool read_items(Content content, std::uint64_t payload_size, std::uint32_t device) {
    while (payload_size > 0) {
      const auto size = load<std::uint32_t>(m_source.peek(4), 0);
      if (size < 4 || size > std::min<std::uint64_t>(payload_size, k_longest_item)) {
        return false;
      }
      const std::string_view item = m_source.take(size);
      if (item.size() < size) {
        return false;
      }
      payload_size -= size;
      if (content == Content::host_events) {
        read_host_event(item);
      } else if (content == Content::device_events) {
        m_devices[device].events.push_back(
          {kernel_of(load<std::uint64_t>(item, 32), load<std::uint32_t>(item, 44)), current_iteration(),
           load<std::uint64_t>(item, 72), load<std::uint64_t>(item, 80)});
      } else if (content == Content::functions) {
        read_function(item);
      } else if (content == Content::commands) {
        read_command(item);
      } else {
        read_clock_sample(item);
      }
    }
    return true;
  }

  // Events may come before the kernel's name, so a kernel starts with a placeholder name.
  std::uint32_t kernel_of(std::uint64_t executable, std::uint32_t ordinal) {
    const auto [entry, is_new] = m_kernels.try_emplace({executable, ordinal}, m_capture.kernels.size());
    if (is_new) {
      m_capture.kernels.push_back({fmt::format("executable_{}_function_{}", executable, ordinal)});
    }
    return entry->second;
  }

  void read_function(std::string_view item) {
    const std::uint32_t kernel = kernel_of(load<std::uint64_t>(item, 8), load<std::uint32_t>(item, 16));
    if (const std::string_view name = slice(item, 64, load<std::uint32_t>(item, 44)); !name.empty()) {
      m_capture.kernels[kernel].name = name;
    }
  }

  void read_command(std::string_view item) {
    CommandList& commands = m_commands[load<std::uint64_t>(item, 16)];
    if (load<std::uint32_t>(item, 12) == commands.size()) { // skips a list that is repeated
      commands.add(kind_of(Operation{load<std::uint8_t>(item, 4)}), load<std::uint64_t>(item, 88));
    }
  }

  std::uint32_t current_iteration() const {
    return static_cast<std::uint32_t>(m_capture.iterations.size() - 1);
  }

  void read_host_event(std::string_view item) {
    const HostEvent event{load<std::uint8_t>(item, 4)};
    const auto submission = load<std::uint64_t>(item, 24);
    const auto executable = load<std::uint64_t>(item, 40);
    const bool is_kernel = event == HostEvent::dispatch && executable != 0;
    const Duration start(load<std::int64_t>(item, 104));
    const Duration end(load<std::int64_t>(item, 112));
    const Duration busy(load<std::int64_t>(item, 136));
    if (start <= 0ns || end < start || end > k_latest_time || end - start > k_longest_span || busy < 0ns ||
        busy > k_longest_span) {
      m_capture.unfinished_events += is_kernel ? 1 : 0;
      return;
    }
    stretch(m_capture.iterations.back(), start, end);
    if (is_kernel) {
      m_capture.dispatches.push_back({kernel_of(executable, load<std::uint32_t>(item, 76)),
                                      current_iteration(), start, end - start, busy});
      m_submissions[submission].push_back({load<std::uint32_t>(item, 72), start, end});
    } else if (event == HostEvent::execute) { // this event comes after those of its kernels
      const auto listed = m_commands.find(load<std::uint64_t>(item, 32));
      for (OverheadSpan one : transfers_in_gaps(std::move(m_submissions[submission]), start, end,
                                                listed != m_commands.end() ? &listed->second : nullptr)) {
        one.iteration = current_iteration();
        m_capture.overhead.push_back(one);
      }
      m_submissions.erase(submission);
    } else if (const Overhead what = overhead_of(event); what != Overhead::other) {
      m_capture.overhead.push_back({what, current_iteration(), start, end - start});
    }
  }

  void read_clock_sample(std::string_view item) {
    constexpr std::uint32_t k_has_tick_and_host_time = 3;
    if ((load<std::uint32_t>(item, 4) & k_has_tick_and_host_time) == k_has_tick_and_host_time) {
      DeviceTimeline& timeline = m_devices[load<std::uint32_t>(item, 8)];
      timeline.last_sample = {load<std::uint64_t>(item, 24), load<std::uint64_t>(item, 32)};
      timeline.first_sample = timeline.first_sample.value_or(timeline.last_sample);
    }
  }

  void convert_ticks(const DeviceTimeline& timeline) {
    const ClockSample last = timeline.last_sample;
    const ClockSample first = timeline.first_sample.value_or(last);
    // Without two clock samples, the length of a tick is unknown.
    const bool calibrated = last.tick > first.tick && last.host_ns > first.host_ns;
    const double tick_ns = calibrated ? static_cast<double>(last.host_ns - first.host_ns) /
                                          static_cast<double>(last.tick - first.tick)
                                      : 0;
    for (const DeviceTimeline::Event& event : timeline.events) {
      const Duration span = from_ns(tick_ns * static_cast<double>(event.end - event.start));
      if (!calibrated || event.start == 0 || event.end < event.start || span > k_longest_span) {
        ++m_capture.unfinished_events;
        continue;
      }
      const Duration start =
        from_ns(tick_ns * static_cast<double>(static_cast<std::int64_t>(event.start - first.tick)));
      stretch(m_capture.iterations[event.iteration], start, start + span);
      m_capture.dispatches.push_back({event.kernel, event.iteration, start, span, span});
    }
  }

  ByteSource& m_source;
  Capture m_capture;
  std::map<std::pair<std::uint64_t, std::uint32_t>, std::uint32_t> m_kernels;
  std::map<std::uint32_t, DeviceTimeline> m_devices;
  std::map<std::uint64_t, CommandList> m_commands;                // by command buffer
  std::map<std::uint64_t, std::vector<CommandRun>> m_submissions; // kernels of open submissions
};

} // namespace

Result<Capture> read_ireeprof(ByteSource& source) {
  return ProfileReader(source).read();
}

} // namespace paceline
