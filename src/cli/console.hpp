#pragma once

#include "base/progress.hpp"
#include "base/result.hpp"
#include "base/units.hpp"
#include "report/document/document.hpp"

#include <condition_variable>
#include <mutex>
#include <set>
#include <thread>

namespace paceline {

// Results go to stdout; progress, notes and errors go to stderr. On a terminal, progress is one line that is
// redrawn. Anywhere else it is a line for each step.
class Console : public Progress {
public:
  Console();
  ~Console() override;

  void begin(std::string_view phase, std::size_t steps) override;
  void working_on(std::string_view item) override;
  void step_done(std::string_view summary) override;
  void show(const std::function<std::string(std::size_t width)>& render) override;
  void note(std::string_view message) override;
  void warn(std::string_view message) override;
  void error(std::string_view message);
  // Clears the progress line. On a terminal, an empty line then sets the results apart from any notes.
  void end_progress();

  TextStyle style() const { return m_style; }
  Result<> print(std::string_view text);
  Result<> print(const Document& document) { return print(render_text(document, m_style)); }

private:
  void say(std::string_view label, std::string_view colour_code, std::string_view message);
  void draw();
  std::string count_so_far() const;
  std::string time_left() const;

  TextStyle m_style; // of stdout
  bool m_colour_err;
  bool m_live;

  std::mutex m_mutex;
  std::set<std::string> m_said;
  std::string m_phase;
  std::string m_item;
  std::size_t m_steps = 0;
  std::size_t m_done = 0;
  Clock::time_point m_phase_start;
  Clock::time_point m_last_step;
  bool m_line_drawn = false;

  std::condition_variable_any m_tick;
  std::jthread m_ticker; // last, so that it stops before the rest goes away
};

} // namespace paceline
