#include "stages/shared/output_folder.hpp"
#include "support.hpp"

namespace paceline {
namespace {

struct UsedFolder : testing::Test {
  UsedFolder() {
    const auto first = open();
    must(first->write("logs/old.log", "old"));
    must(first->write("repro/case/model.mlir", "old"));
    must(write_file(must(first->claim_folder("dumps")) / "old.txt", "old"));
    must(first->finish());
  }

  std::unique_ptr<OutputFolder> open() const { return must(OutputFolder::open(folder.path(), {})); }

  Strings files() const { return names_below(folder.path(), ""); }

  TempFolder folder = temp_folder();
};

TEST_F(UsedFolder, LosesItsEarlierFilesOnlyWhenTheNewOnesAreReady) {
  const Strings before = files();
  open(); // as by a command that fails
  EXPECT_EQ(files(), before);

  const auto out = open();
  must(out->write("new.txt", "new"));
  must(out->finish());
  EXPECT_EQ(list_folder(folder.path()), (std::vector{folder / k_file_list_name, folder / "new.txt"}));
}

TEST_F(UsedFolder, KeepsWhatPeopleAddedOrEdited) {
  const Strings theirs{"dumps/mine.txt", "logs/mine.log", "repro/case/model.mlir"};
  for (const std::string& name : theirs) {
    must(write_file(folder / name, "mine"));
  }
  for (int command = 0; command < 2; ++command) {
    const auto out = open();
    must(out->claim_folder("dumps"));
    EXPECT_TRUE(says(message_of(out->write("logs/mine.log", "lost")), "paceline did not write it"));
    must(out->finish());
  }
  for (const std::string& name : theirs) {
    EXPECT_EQ(must(read_file(folder / name)), "mine");
  }
}

TEST_F(UsedFolder, IsNeitherClearedNorWrittenThroughALink) {
  const TempFolder elsewhere = temp_folder();
  fs::rename(folder / "logs", elsewhere / "logs");
  fs::create_symlink(elsewhere / "logs", folder / "logs");
  const auto out = open();
  EXPECT_TRUE(says(message_of(out->write("logs/old.log", "new")), "through a link"));
  must(out->finish());
  EXPECT_EQ(must(read_file(elsewhere / "logs/old.log")), "old");
}

TEST_F(UsedFolder, KeepsPeoplesFilesThroughACommandThatDoesNotFinish) {
  must(write_file(folder / "dumps/mine.txt", "mine"));
  must(open()->claim_folder("dumps"));
  must(open()->finish());
  EXPECT_EQ(files(), (Strings{k_file_list_name, "dumps/mine.txt"}));
}

TEST_F(UsedFolder, KeepsAllOfAReproFolderThatWasEditedWhileItsCommandRan) {
  const Strings names{"repro/new/model.mlir", "repro/new/repro.sh"};
  auto out = open();
  for (const std::string& name : names) {
    must(out->write(name, "ours"));
  }
  must(out->seal("repro/new"));
  must(write_file(folder / names[0], "mine"));
  must(out->finish());
  out.reset();
  must(open()->finish());
  EXPECT_EQ(names_below(folder.path(), "repro"), names);
}

TEST_F(UsedFolder, OfTheFirstReleaseKeepsPeoplesFilesHoweverOldTheyLook) {
  must(write_file(folder / "repro/case/reduced.mlir", "mine"));
  must(write_file(folder / k_file_list_name, "logs/old.log\nrepro/case\ndumps\n"));
  must(open()->finish());
  EXPECT_EQ(files(), (Strings{k_file_list_name, "repro/case/model.mlir", "repro/case/reduced.mlir"}));
}

TEST_F(UsedFolder, HasOneWriterAtATime) {
  const auto out = open();
  EXPECT_TRUE(says(message_of(OutputFolder::open(folder.path(), {})), "another paceline process"));
}

TEST_F(UsedFolder, HoldsNoFileOfTheUsersButWhatTheyPutThere) {
  must(write_file(folder / "dumps/weights.irpa", ""));
  EXPECT_EQ(users_files_at(folder.path()), std::vector{folder / "dumps/weights.irpa"});
}

} // namespace
} // namespace paceline
