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
