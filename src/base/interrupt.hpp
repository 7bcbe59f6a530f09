#pragma once

#include "base/result.hpp"
#include "base/units.hpp"

namespace paceline {

// From now on SIGINT, SIGTERM and SIGHUP only set a flag, so that work can stop in good order. A second
// signal of the same kind ends the program at once. A closed pipe becomes a write error.
void catch_interrupts();

// The signal that arrived, or 0.
int interrupt_signal();
// A descriptor that is readable once a signal has arrived, for use in poll().
int interrupt_fd();

// Both fail with ErrorKind::interrupted once a signal has arrived.
Result<> check_interrupt();
Result<> sleep_for(Duration duration);

} // namespace paceline
