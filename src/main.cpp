#include "base/interrupt.hpp"
#include "base/keeper.hpp"
#include "cli/commands.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>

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

ExitCode run_program(const Strings& arguments) {
  const Subcommand program{
    .name = "paceline",
    .summary = "Tells whether a change made an IREE model slower or wrong, and which kernel did it.",
    .examples = {"paceline demo", "paceline run model.mlir", "paceline run --help"},
    .children = {run_command(), build_command(), compare_command(), bisect_command(), test_command(),
                 trace_command(), plan_command(), report_command(), history_command(), demo_command(),
                 init_command(), doctor_command(), toolchain_command(), cache_command(), legacy_command()},
  };
  Console console;
  const Result<ExitCode> code = dispatch(program, arguments, console);
  if (!code) {
    console.error(code.error().message);
    return exit_code_of(code.error());
  }
  return *code;
}

} // namespace
} // namespace paceline

int main(int argc,
         char** argv) { // NOLINT(*-exception-escape): running out of memory is left to end the program
  using namespace paceline;
  become_keeper_if_asked(argv);
  fill_standard_descriptors();
  catch_interrupts();
  const ExitCode code = run_program({argv + 1, argv + argc});
  // Dying of the signal, now that the results are saved, tells a calling shell to stop too.
  if (const int signal_number = interrupt_signal(); signal_number != 0) {
    std::raise(signal_number);
  }
  return static_cast<int>(code);
}
