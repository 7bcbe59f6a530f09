#pragma once

// Breaking text into the lines of a terminal. A width of 0 means no limit, and a word that is longer than a
// line stays whole, so that it can be copied.

#include "report/document/document.hpp"

namespace paceline {

// Line breaks and tabs become spaces.
std::string on_one_line(std::string_view text);

// Breaks at spaces.
std::vector<Line> wrapped(const Line& line, std::size_t width);

// Keeps the line breaks of `text` and the indentation of each line, and adds breaks at spaces.
Strings wrapped(std::string_view text, std::size_t width);

// Breaks only between the command's words, and ends each line but the last with a backslash.
Strings wrapped(const ShellCommand& command, std::size_t width);

} // namespace paceline
