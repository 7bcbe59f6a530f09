#include "base/json/json.hpp"
#include "report/views/trace_report.hpp"

namespace paceline {
namespace {

// Events are written as text, because a tree of a million of them would take gigabytes.
class EventWriter {
public:
  void name_process(std::string_view name) {
    ++m_process;
    add(fmt::format(R"({{"ph":"M","pid":{},"name":"process_name","args":{{"name":{}}}}})", m_process,
                    json_string(name)));
  }

  std::size_t add_track(std::string_view name) {
    add(fmt::format(R"({{"ph":"M","pid":{},"tid":{},"name":"thread_name","args":{{"name":{}}}}})", m_process,
                    ++m_tracks, json_string(name)));
    return m_tracks;
  }

  void add_span(std::size_t track, std::string_view category, std::string_view quoted_name, Duration start,
                Duration span) {
    add(fmt::format(R"({{"ph":"X","pid":{},"tid":{},"cat":"{}","name":{},"ts":{:.3f},"dur":{:.3f}}})",
                    m_process, track, category, quoted_name, to_ns(start) / 1000, to_ns(span) / 1000));
  }

  std::string finish() const {
    return fmt::format("{{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n{}\n]}}\n", m_events);
  }

private:
  void add(std::string_view event) { m_events.append(m_events.empty() ? "" : ",\n").append(event); }

  std::string m_events;
  std::size_t m_process = 0;
  std::size_t m_tracks = 0;
};

// Spans on one track must nest, so kernels that overlap go on further tracks.
void add_dispatches(EventWriter& writer, const Capture& capture) {
  constexpr std::size_t k_most_tracks = 256;
  Strings names;
  for (const Kernel& kernel : capture.kernels) {
    names.push_back(json_string(kernel.name));
  }
  std::vector<Dispatch> dispatches = capture.dispatches;
  std::ranges::stable_sort(dispatches, {}, &Dispatch::start);
  struct Track {
    std::size_t id = 0;
    Duration free_from{};
  };
  std::vector<Track> tracks;
  for (const Dispatch& dispatch : dispatches) {
    const auto free =
      std::ranges::find_if(tracks, [&](const Track& track) { return track.free_from <= dispatch.start; });
    const bool needs_track = free == tracks.end() && tracks.size() < k_most_tracks;
    const std::size_t index = std::min(static_cast<std::size_t>(free - tracks.begin()), k_most_tracks - 1);
    if (needs_track) {
      tracks.push_back({writer.add_track("kernels")});
    }
    tracks[index].free_from = dispatch.start + dispatch.span;
    writer.add_span(tracks[index].id, "kernel", names[dispatch.kernel], dispatch.start, dispatch.span);
  }
}

} // namespace

std::string render_chrome_trace(const std::vector<const TraceView*>& views) {
  EventWriter writer;
  for (const TraceView* view : views) {
    const Capture& capture = view->capture;
    writer.name_process(view->name +
                        (capture.has_clock() ? "" : " (durations only; start times are made up)"));
    const std::size_t iterations = writer.add_track("iterations");
    for (const Iteration& iteration : capture.iterations) {
      writer.add_span(iterations, "iteration", R"("iteration")", iteration.start, iteration.span);
    }
    add_dispatches(writer, capture);
    std::vector<std::size_t> tracks(capture.threads.size());
    for (const Zone& zone : capture.zones) {
      const std::string name = json_string(zone.name);
      for (const ZoneEvent& event : zone.events) {
        std::size_t& track = tracks[event.thread];
        track = track != 0 ? track : writer.add_track(capture.threads[event.thread]);
        writer.add_span(track, "zone", name, event.start, event.span);
      }
    }
  }
  return writer.finish();
}

} // namespace paceline
