#include "base/interrupt.hpp"
#include "base/process/keeper.hpp"
#include "base/suspension.hpp"
#include "cli/commands/commands.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <exception>
#include <new>

namespace paceline {
namespace {

// If we were started with one of them closed, the next file that we open would be taken for it.
void fill_standard_descriptors() {
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(fd, F_GETFD) < 0) {
      ::open("/dev/null", O_RDWR);
    }
  }
}

// Lack of memory within a case ends that case alone. Anywhere else it comes here: the record on disk has the
// cases so far, and the keepers end our children.
[[noreturn]] void on_uncaught_exception() {
  try {
    if (const std::exception_ptr uncaught = std::current_exception()) {
      std::rethrow_exception(uncaught);
    }
  } catch (const std::bad_alloc&) {
    write_all(STDERR_FILENO,
              "error: paceline ran out of memory; give it more, or fewer cases or smaller inputs\n");
    ::_exit(static_cast<int>(ExitCode::could_not_measure));
  } catch (const std::exception& bug) {
    write_all(STDERR_FILENO, fmt::format("error: a bug in paceline: {}\n", bug.what()));
  }
  std::abort();
}

ExitCode run_program(const Strings& arguments) {
  Console console;
  const Result<ExitCode> code = dispatch(program_command(), arguments, console);
  if (!code) {
    console.error(code.error().message);
    return exit_code_of(code.error());
  }
  return *code;
}

} // namespace
} // namespace paceline

int main(int argc, char** argv) { // NOLINT(*-exception-escape): only a bug throws, and should abort
  using namespace paceline;
  become_keeper_if_asked(argv);
  fill_standard_descriptors();
  catch_interrupts();
  catch_suspensions();
  std::set_terminate(on_uncaught_exception);
  const ExitCode code = run_program({argv + 1, argv + argc});
  // Dying of the signal, now that the results are saved, tells a calling shell to stop too.
  if (const int signal_number = interrupt_signal(); signal_number != 0) {
    std::raise(signal_number);
  }
  return static_cast<int>(code);
}
