#include "iree/flags/compiler_flags.hpp"
#include "iree/flags/flag_files.hpp"
#include "support.hpp"

namespace paceline {
namespace {

TEST(Flag, KeepsItsSpellingAndKnowsItsParts) {
  const auto parts_of = [](const char* text) {
    const Flag flag(text);
    return Strings{flag.text(), std::string(flag.name()), std::string(flag.value())};
  };
  EXPECT_EQ(parts_of("--a=b=c"), (Strings{"--a=b=c", "a", "b=c"}));
  EXPECT_EQ(parts_of("-a"), (Strings{"-a", "a", ""}));
  EXPECT_EQ(parts_of("--"), (Strings{"--", "", ""}));
  EXPECT_EQ(parts_of("--=x"), (Strings{"--=x", "", "x"}));
}

TEST(Flags, ALaterFlagReplacesItsNamesakeUnlessItIsAList) {
  EXPECT_EQ(merge_flags(FlagList{"--a=1", "--iree-plugin=x", "--b"}, {"--a=2", "--iree-plugin=y"}).words(),
            (Strings{"--iree-plugin=x", "--b", "--a=2", "--iree-plugin=y"}));
}

TEST(Flags, PathsBecomeAbsoluteAndFlagFilesAreReadIn) {
  const TempFolder folder = temp_folder();
  const std::string base = folder.path().string();
  must(write_file(folder / "spec.mlir", ""));
  must(make_folder(folder / "vulkan"));
  must(write_file(folder / "more",
                  "\xEF\xBB\xBF# note\r\n--spec=spec.mlir@entry --device=vulkan\r\n--p='a b'\r\n"));
  const FlagList flags = must(resolve_flags({"@more", "--iree-hal-dump-executable-files-to=d"}, base));
  EXPECT_EQ(flags.words(), (Strings{"--spec=" + base + "/spec.mlir@entry", "--device=vulkan", "--p=a b",
                                    "--iree-hal-dump-executable-files-to=" + base + "/d"}));
  EXPECT_EQ(files_read_by(flags), std::vector{folder / "spec.mlir"});
}

TEST(Flags, EveryPathThatIsResolvedCountsAsRead) {
  const TempFolder folder = temp_folder();
  for (const auto& [before, name, after] : {std::tuple("", "a b.mlir", ""),
                                            {"scope=", "w.irpa", ""},
                                            {"", "x,y=z.mlir", "@entry"},
                                            {"module(pass{path=", "spec.mlir", "})"}}) {
    must(write_file(folder / name, ""));
    const FlagList flags =
      must(resolve_flags({fmt::format("--f={}{}{}", before, name, after)}, folder.path()));
    EXPECT_EQ(flags.value("f"), before + (folder / name).string() + after);
    EXPECT_EQ(files_read_by(flags), std::vector{folder / name});
  }
}

TEST(Flags, AResponseFileIsSplitBeforeFlagsAndNotBeforeNumbers) {
  const TempFolder folder = temp_folder();
  must(write_file(folder / "f", "--input=3xf32=1 -2 -inf --a=o'b\r-b \"-c=d e\""));
  EXPECT_EQ(must(resolve_flags({"@f"}, folder.path())).words(),
            (Strings{"--input=3xf32=1 -2 -inf", "--a=o'b", "-b", "-c=d e"}));
  must(write_file(folder / "f", "--a\r\n\r\nstray"));
  EXPECT_TRUE(says(message_of(resolve_flags({"@f"}, folder.path())), "/f:3: 'stray' is not one flag"));
}

TEST(Flags, AFlagFileThatIncludesItselfIsRefused) {
  const TempFolder folder = temp_folder();
  must(write_file(folder / "loop", "--flagfile=loop"));
  EXPECT_TRUE(says(message_of(resolve_flags({"--flagfile=loop"}, folder.path())), "without end"));
}

TEST(Flags, OnlyAValueOfHostOrNativeMeansThisMachine) {
  for (const char* flag : {"--cpu=host", "--features=native,+avx", "--device=local{cpu=host, x=1}"}) {
    EXPECT_TRUE(flag_meaning_host({flag})) << flag;
  }
  for (const char* flag : {"--host", "--spec=hosted.mlir", "--spec=/x/host", "--device=host=local"}) {
    EXPECT_FALSE(flag_meaning_host({flag})) << flag;
  }
}

} // namespace
} // namespace paceline
