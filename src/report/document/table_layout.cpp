#include "report/document/table_layout.hpp"

#include "report/document/wrap.hpp"

namespace paceline {
namespace {

constexpr std::size_t k_gap = 2;
constexpr std::size_t k_note_indent = 4;
// A last column of text may be wrapped to this width before other columns make room for it.
constexpr std::size_t k_narrowest_text = 36;

enum class Place : std::uint8_t { in_row, above, below, nowhere };

struct Slot {
  Column column;
  Place place = Place::in_row;
  std::size_t width = 0;
};

Span spaces(std::size_t count) {
  return {std::string(count, ' ')};
}

class TableLayout {
public:
  TableLayout(const Table& table, std::size_t width) : m_width(width) {
    for (std::size_t i = 0; i < table.columns.size(); ++i) {
      const Column& column = table.columns[i];
      Slot& slot = m_slots.emplace_back(Slot{
        column, column.align == Align::below ? Place::below : Place::in_row, display_width(column.title)});
      for (const auto& row : table.rows) {
        slot.width = std::max(slot.width, display_width(on_one_line(row[i].text)));
      }
    }
    drop_expendable_columns();
    move_wide_columns();
    for (Slot& slot : m_slots) { // there may be room for some of these again
      slot.place = slot.place == Place::nowhere ? Place::in_row : slot.place;
    }
    drop_expendable_columns();
  }

  void add_titles() {
    std::vector<Span> titles;
    titles.reserve(m_slots.size());
    for (const Slot& slot : m_slots) {
      titles.push_back({slot.place == Place::below ? "" : slot.column.title, Tone::muted});
    }
    add_row(titles);
  }

  void add_row(const std::vector<Span>& cells) {
    add_lines_of_their_own(cells, Place::above, 0);
    Line line{{spaces(row_indent())}};
    std::size_t start = row_indent();
    bool has_text = false;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const Slot& slot = m_slots[i];
      if (slot.place != Place::in_row) {
        continue;
      }
      has_text = has_text || !cells[i].text.empty();
      const std::size_t own = display_width(on_one_line(cells[i].text));
      if (&slot == last_text_slot() && m_width != 0 && start + own > m_width) {
        add_overflow(line, cells[i], start);
        has_text = false;
      } else if (slot.column.align == Align::right) {
        append(line.spans, {spaces(slot.width - own), cells[i], spaces(k_gap)});
      } else {
        append(line.spans, {cells[i], spaces(slot.width - own + k_gap)});
      }
      start += slot.width + k_gap;
    }
    if (has_text) {
      m_lines.push_back(std::move(line));
    }
    add_lines_of_their_own(cells, Place::below, k_note_indent);
  }

  std::vector<Line> finish() { return std::move(m_lines); }

private:
  std::size_t row_indent() const {
    return !m_slots.empty() && m_slots.front().place == Place::above ? k_gap : 0;
  }

  // Null if the row ends with a number.
  const Slot* last_text_slot() const {
    const Slot* last = nullptr;
    for (const Slot& slot : m_slots) {
      last = slot.place == Place::in_row ? &slot : last;
    }
    return last != nullptr && last->column.align == Align::left ? last : nullptr;
  }

  bool fits(std::size_t most_for_last_text) const {
    std::size_t total = row_indent();
    for (const Slot& slot : m_slots) {
      if (slot.place == Place::in_row) {
        total += (&slot == last_text_slot() ? std::min(slot.width, most_for_last_text) : slot.width) + k_gap;
      }
    }
    return m_width == 0 || total <= m_width + k_gap;
  }

  void drop_expendable_columns() {
    for (auto slot = m_slots.rbegin(); slot != m_slots.rend() && !fits(m_width / 2); ++slot) {
      if (slot->column.expendable && slot->place == Place::in_row) {
        slot->place = Place::nowhere;
      }
    }
  }

  void move_wide_columns() {
    const auto movable_width = [](const Slot& slot) {
      return slot.place == Place::in_row && slot.column.align == Align::left ? slot.width : 0;
    };
    while (!fits(k_narrowest_text)) {
      const auto widest = std::ranges::max_element(m_slots, {}, movable_width);
      if (movable_width(*widest) == 0) {
        return;
      }
      widest->place = widest == m_slots.begin() ? Place::above : Place::below;
    }
  }

  void add_wrapped(const Span& cell, std::size_t indent) {
    const std::size_t room = m_width == 0 ? 0 : std::max(m_width, indent + 1) - indent;
    for (const Line& part : wrapped(Line{{cell}}, room)) {
      append(m_lines.emplace_back(Line{{spaces(indent)}}), part);
    }
  }

  void add_lines_of_their_own(const std::vector<Span>& cells, Place place, std::size_t indent) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (m_slots[i].place == place && !cells[i].text.empty()) {
        add_wrapped(cells[i], indent);
      }
    }
  }

  // The last cell goes on in its own column, unless one of its words is too long for that.
  void add_overflow(const Line& row, const Span& cell, std::size_t start) {
    const auto is_too_long = [&](std::string_view word) { return start + display_width(word) > m_width; };
    const bool has_long_word =
      cell.tone == Tone::literal || std::ranges::any_of(split_words(cell.text), is_too_long);
    if (has_long_word) {
      m_lines.push_back(row);
      add_wrapped(cell, k_note_indent);
      return;
    }
    const std::size_t first = m_lines.size();
    add_wrapped(cell, start);
    std::vector<Span>& spans = m_lines[first].spans;
    spans.erase(spans.begin());
    spans.insert(spans.begin(), row.spans.begin(), row.spans.end());
  }

  std::size_t m_width;
  std::vector<Slot> m_slots;
  std::vector<Line> m_lines;
};

} // namespace

std::vector<Line> lines_of(const Table& table, std::size_t width) {
  const Table shown = without_empty_columns(table);
  TableLayout layout(shown, width);
  layout.add_titles();
  for (const auto& row : shown.rows) {
    layout.add_row(row);
  }
  return layout.finish();
}

} // namespace paceline
