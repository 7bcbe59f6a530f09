#include "base/process/process.hpp"
#include "support.hpp"

#include <csignal>

namespace paceline {
namespace {

ProcessResult shell(const std::string& script, ProcessLimits limits = {}) {
  return must(run_process({.argv = {"sh", "-c", script}, .limits = limits}));
}

// The script prints once it is ready to be stopped. If a slow host took too long for that, it gets longer.
ProcessResult stopped_at_deadline(const std::string& script) {
  ProcessResult process;
  for (Duration deadline = 200ms; process.out.empty() && deadline < 1min; deadline *= 4) {
    process = shell(script, {deadline});
  }
  return process;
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
  const ProcessResult process = stopped_at_deadline("trap 'echo cleaned; exit' TERM; sleep 100 & wait");
  EXPECT_EQ(process.ending, Ending::timed_out);
  EXPECT_EQ(process.out, "cleaned\n");
}

TEST(Process, KillsATreeThatIgnoresTerm) {
  const ProcessResult process = stopped_at_deadline("trap '' TERM; sleep 100 & echo $!; wait");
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
  const auto inside = [](const std::string& script) {
    return must(run_process({.argv = {"sh", "-c", script}, .private_network = true})).out;
  };
  EXPECT_NE(inside("readlink /proc/self/ns/net"), shell("readlink /proc/self/ns/net").out);
  // Some kernels put unused tunnel devices into every namespace, so addresses and routes are what counts.
  EXPECT_EQ(inside("grep -B1 'host LOCAL' /proc/net/fib_trie | grep -o '[0-9.]*[.][0-9]*$' | sort -u"),
            "127.0.0.0\n127.0.0.1\n");
  EXPECT_EQ(inside("tail -n +2 /proc/net/route; grep -hsv ' lo$' /proc/net/if_inet6 /proc/net/ipv6_route"),
            "");
}

TEST(Process, RunsOnTheCoresAskedFor) {
  const int core = ::sched_getcpu();
  const ProcessResult process =
    must(run_process({.argv = {"grep", "Cpus_allowed_list", "/proc/self/status"}, .cores = {core}}));
  EXPECT_EQ(process.out, fmt::format("Cpus_allowed_list:\t{}\n", core));
}

} // namespace
} // namespace paceline
