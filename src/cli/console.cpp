#include "cli/console.hpp"

#include "base/files.hpp"
#include "report/document/wrap.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>

namespace paceline {
namespace {

constexpr std::string_view k_erase_line = "\r\x1B[K";

bool is_terminal(int fd) {
  return ::isatty(fd) != 0 && get_env("TERM").value_or("dumb") != "dumb";
}

bool wants_colour(int fd) {
  return is_terminal(fd) && !get_env("NO_COLOR");
}

// 0 for no limit, which suits files and logs.
std::size_t terminal_width(int fd) {
  constexpr std::size_t k_narrowest = 20;
  if (const auto columns = parse_number<std::size_t>(get_env("COLUMNS").value_or(""));
      columns >= k_narrowest) {
    return columns.value_or(0);
  }
  if (::isatty(fd) == 0) {
    return 0;
  }
  winsize size{};
  return ::ioctl(fd, TIOCGWINSZ, &size) == 0 && size.ws_col >= k_narrowest ? size.ws_col : 80;
}

std::string clock_time(Duration duration) {
  const auto seconds = std::chrono::ceil<std::chrono::seconds>(duration).count();
  return fmt::format("{}:{:02}", seconds / 60, seconds % 60);
}

} // namespace

Console::Console()
  : m_style{wants_colour(STDOUT_FILENO), terminal_width(STDOUT_FILENO)},
    m_colour_err(wants_colour(STDERR_FILENO)),
    m_live(is_terminal(STDERR_FILENO)) {
  if (m_live) {
    m_ticker = std::jthread([this](const std::stop_token& stop) {
      std::unique_lock lock(m_mutex);
      while (!m_tick.wait_for(lock, stop, 1s, [&] { return stop.stop_requested(); })) {
        draw();
      }
    });
  }
}

Console::~Console() {
  Console::begin("", 0);
}

void Console::begin(std::string_view phase, std::size_t steps) {
  const std::scoped_lock lock(m_mutex);
  m_phase = phase;
  m_item.clear();
  m_steps = steps;
  m_done = 0;
  m_phase_start = m_last_step = Clock::now();
  draw();
}

void Console::working_on(std::string_view item) {
  const std::scoped_lock lock(m_mutex);
  m_item = printable(item);
  draw();
}

void Console::step_done(std::string_view summary) {
  const std::scoped_lock lock(m_mutex);
  ++m_done;
  m_last_step = Clock::now();
  if (!m_live && !summary.empty()) {
    write_all(STDERR_FILENO, fmt::format("[{}{}] {}\n", count_so_far(), time_left(),
                                         without_ci_commands(printable(summary))));
  }
  draw();
}

void Console::show(const std::function<std::string(std::size_t width)>& render) {
  begin("", 0);
  const std::scoped_lock lock(m_mutex);
  write_all(STDERR_FILENO, fmt::format("\n{}\n", render(terminal_width(STDERR_FILENO))));
}

void Console::note(std::string_view message) {
  say("note", "2", message);
}

void Console::warn(std::string_view message) {
  say("warning", "33", message);
}

void Console::error(std::string_view message) {
  begin("", 0);
  say("error", "1;31", message);
}

void Console::end_progress() {
  begin("", 0);
  if (m_live) {
    write_all(STDERR_FILENO, "\n");
  }
}

Result<> Console::print(std::string_view text) {
  begin("", 0);
  // A reader that has seen enough, such as `head`, is no fault.
  if (!write_all(STDOUT_FILENO, text) && errno != EPIPE) {
    return file_error("write to", "standard output", errno);
  }
  return {};
}

void Console::say(std::string_view label, std::string_view colour_code, std::string_view message) {
  const std::scoped_lock lock(m_mutex);
  if (!m_said.emplace(message).second) {
    return;
  }
  // The lines after the first are indented, so that a message stands apart from the next.
  const std::size_t width = terminal_width(STDERR_FILENO);
  std::string text = join(wrapped(fmt::format("{}: {}", label, message), width == 0 ? 0 : width - 2), "\n  ");
  if (m_colour_err) {
    text = fmt::format("\x1B[{}m{}:\x1B[0m{}", colour_code, label, text.substr(label.size() + 1));
  }
  write_all(STDERR_FILENO,
            fmt::format("{}{}\n", m_line_drawn ? k_erase_line : "", without_ci_commands(text)));
  draw();
}

std::string Console::count_so_far() const {
  return m_steps == k_unknown_steps ? std::to_string(m_done) : fmt::format("{}/{}", m_done, m_steps);
}

std::string Console::time_left() const {
  if (m_done == 0 || m_done >= m_steps || m_steps == k_unknown_steps) {
    return {};
  }
  const Duration per_step = (m_last_step - m_phase_start) / static_cast<std::int64_t>(m_done);
  const Duration left =
    (per_step * static_cast<std::int64_t>(m_steps - m_done)) - (Clock::now() - m_last_step);
  return left > 0s ? fmt::format(", {} left", clock_time(left)) : "";
}

void Console::draw() {
  constexpr std::size_t k_bar_width = 20;
  const bool active = m_live && m_done < m_steps;
  if (!active && !m_line_drawn) {
    return;
  }
  std::string line;
  if (active) {
    for (std::size_t cell = 0; cell < k_bar_width && m_steps != k_unknown_steps; ++cell) {
      line += cell < k_bar_width * m_done / m_steps ? "█" : "░";
    }
    line = fmt::format("{} {} {}  {}{}  {}", m_phase, line, count_so_far(),
                       clock_time(Clock::now() - m_phase_start), time_left(), m_item);
  }
  write_all(STDERR_FILENO, std::string(k_erase_line) + shorten(line, terminal_width(STDERR_FILENO) - 1));
  m_line_drawn = active;
}

} // namespace paceline
