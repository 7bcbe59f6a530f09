#include "base/process/process.hpp"
#include "support.hpp"

#include <csignal>

namespace paceline {
namespace {

ProcessResult shell(const std::string& script, ProcessLimits limits = {}) {
  return must(run_process({.argv = {"sh", "-c", script}, .limits = limits}));
}

bool is_running(std::string_view pid) {
  return is_folder(fs::path("/proc") / trim(pid));
}

TEST(Process, KeepsStreamsApartAndPassesInputAndEnvironment) {
  const ProcessResult process = must(
    run_process({.argv = {"sh", "-c", "cat; echo $X >&2; exit 3"}, .env = {{"X", "a b"}}, .input = "in"}));
  EXPECT_EQ(process.out, "in");
  EXPECT_EQ(process.err, "a b\n");
  EXPECT_EQ(describe_ending(process), "exited with code 3");
}

TEST(Process, TellsASignalFromAnExitCodeAndFromAMissingProgram) {
  EXPECT_EQ(describe_ending(shell("kill -SEGV $$")), "died of SIGSEGV");
  EXPECT_EQ(describe_ending(shell("exit 139")), "exited with code 139");
  EXPECT_EQ(message_of(run_process({.argv = {"no-such-program"}})),
            "cannot run no-such-program: No such file or directory");
}

TEST(Process, AsksPolitelyAtTheDeadline) {
  const ProcessResult process = shell("trap 'echo cleaned; exit' TERM; sleep 100 & wait", {500ms});
  EXPECT_EQ(process.ending, Ending::timed_out);
  EXPECT_EQ(process.out, "cleaned\n");
}

TEST(Process, KillsATreeThatIgnoresTerm) {
  const ProcessResult process = shell("trap '' TERM; sleep 100 & echo $!; wait", {500ms});
  EXPECT_EQ(process.ending, Ending::timed_out);
  EXPECT_EQ(process.code, SIGKILL);
  EXPECT_FALSE(is_running(process.out));
}

TEST(Process, EndsAGrandchildThatLeftTheSession) {
  const ProcessResult process = shell("setsid sleep 100 & echo $!");
  EXPECT_TRUE(process.succeeded());
  EXPECT_FALSE(is_running(process.out));
}

TEST(Process, KeepsTheStartAndTheEndOfAFlood) {
  const ProcessResult process = must(run_process(
    {.argv = {"sh", "-c", "echo first; head -c 50000000 /dev/zero; echo last"}, .capture_limit = 1000}));
  EXPECT_TRUE(process.out.starts_with("first\n"));
  EXPECT_TRUE(process.out.ends_with("last\n"));
  EXPECT_TRUE(says(process.out, "[50.0 MB left out]"));
  EXPECT_LT(process.out.size(), 1100);
}

TEST(Process, RemovesItsPrivateTemporaryFolder) {
  const ProcessResult process = shell("touch $TMPDIR/litter && echo $TMPDIR");
  ASSERT_TRUE(process.succeeded());
  EXPECT_FALSE(is_folder(trim(process.out)));
}

TEST(Process, PeakMemoryIsTheChildsAndNotOurs) {
  const std::vector<char> ours(300'000'000, 'x');
  EXPECT_LT(shell("true").peak_rss, ours.size() / 4);
  const std::uint64_t peak = shell("dd if=/dev/zero of=/dev/null bs=100MB count=1").peak_rss;
  EXPECT_GT(peak, 100'000'000);
  EXPECT_LT(peak, 130'000'000);
}

TEST(Process, TheMemoryLimitCoversTheWholeTree) {
  const std::string hog = "dd if=/dev/zero of=/dev/null bs=60MB & ";
  EXPECT_EQ(shell(hog + hog + "wait", {1min, 100'000'000}).ending, Ending::over_memory);
}

TEST(Process, APrivateNetworkHasOnlyLoopback) {
  const auto namespace_of = [](bool is_private) {
    return must(run_process({.argv = {"readlink", "/proc/self/ns/net"}, .private_network = is_private})).out;
  };
  EXPECT_NE(namespace_of(true), namespace_of(false));
  EXPECT_TRUE(says(must(run_process({.argv = {"cat", "/proc/net/fib_trie"}, .private_network = true})).out,
                   "127.0.0.1"));
}

TEST(Process, RunsOnTheCoresAskedFor) {
  const int core = ::sched_getcpu();
  const ProcessResult process =
    must(run_process({.argv = {"grep", "Cpus_allowed_list", "/proc/self/status"}, .cores = {core}}));
  EXPECT_EQ(process.out, fmt::format("Cpus_allowed_list:\t{}\n", core));
}

} // namespace
} // namespace paceline
