#include "stages/prepare/reprint.hpp"

#include "diagnose/diagnose.hpp"
#include "iree/flags/inspection_flags.hpp"

namespace paceline {
namespace {

FlagList flags_for(Form form) {
  if (form == Form::readable) {
    return {};
  }
  return form == Form::generalized ? flags_to_generalize() : flags_for_generic_form();
}

} // namespace

Result<TempFolder> reprint(const Compiler& compiler, const fs::path& source, Form form,
                           const Deadline& deadline, Env& env) {
  const fs::path program = compiler.program.parent_path() / "iree-opt";
  if (!is_file(program)) {
    return fail(ErrorKind::unavailable, "there is no iree-opt beside {}; build that too",
                display_path(compiler.program));
  }
  TempFolder folder = TRY(env.artifacts.scratch());
  TRY(make_symlink(source, folder / fixed_source_name(source)));
  // With a deadline it prints a whole model, which would disturb a measurement as a compile does.
  std::optional<SharedLease> host;
  if (deadline) {
    host.emplace(TRY(Machine::this_host().share(env.locks)));
  }
  const ProcessResult process =
    TRY(run_process({.argv = compile_command(program, source, flags_for(form)),
                     .folder = folder.path(),
                     .limits = ProcessLimits{env.settings.compile_timeout + 1min}.ending_by(deadline),
                     .private_network = compiler.traced || has_tracy(program),
                     .is_cleanup = !deadline}));
  if (!process.succeeded()) {
    return Failed(diagnose(process, ToolFamily::compiler, "iree-opt"));
  }
  return folder;
}

} // namespace paceline
