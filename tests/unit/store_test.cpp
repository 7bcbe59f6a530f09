#include "base/hash.hpp"
#include "base/interrupt.hpp"
#include "base/parallel.hpp"
#include "base/process/host.hpp"
#include "cache/upkeep.hpp"
#include "support.hpp"

#include <atomic>

namespace paceline {
namespace {

struct Cache : testing::Test {
  Entry get(std::string_view key, const std::string& content = "content") {
    return must(store->find_or_make(Section::modules, key, [&](const fs::path& draft) -> Result<Json> {
      ++made;
      TRY(write_file(draft / "file", content));
      return Json(42);
    }));
  }

  TempFolder folder = temp_folder();
  std::unique_ptr<Store> store = must(Store::open(folder.path()));
  std::atomic<int> made = 0;
};

TEST_F(Cache, MakesAnEntryOnceThoughManyAskAtOnce) {
  parallel_for(8, 8, [&](std::size_t) { EXPECT_EQ(get("key").facts.number(), 42); });
  EXPECT_EQ(made, 1);
}

TEST_F(Cache, AnEntryThatAnotherHostMadeMeanwhileIsKept) {
  const auto writing = [](const std::string& content) {
    return [content](const fs::path& draft) -> Result<Json> {
      TRY(write_file(draft / "file", content));
      return Json();
    };
  };
  const Entry entry = must(store->find_or_make(Section::modules, "key", [&](const fs::path& draft) {
    must(store->make(Section::modules, "key", writing("theirs"))); // which takes no lock
    return writing("ours")(draft);
  }));
  EXPECT_EQ(must(read_file(entry.folder / "file")), "theirs");
}

TEST_F(Cache, ADamagedFileOrManifestIsAMiss) {
  must(write_file(get("key").folder / "file", "c0ntent"));
  const Entry second = get("key");
  EXPECT_TRUE(second.fresh);
  const fs::path manifest = second.folder / k_manifest_name;
  must(write_file(manifest, replace_all(must(read_file(manifest)), "\"facts\": 42", "\"facts\": 43")));
  EXPECT_EQ(get("key").facts.number(), 42);
  EXPECT_FALSE(get("key").fresh);
  EXPECT_EQ(made, 3);
}

TEST_F(Cache, AFailedMakerLeavesNothing) {
  const auto entry = store->find_or_make(Section::modules, "key", [](const fs::path& draft) -> Result<Json> {
    TRY(write_file(draft / "file", "half"));
    return bad_input("no");
  });
  EXPECT_FALSE(entry);
  const auto is_lock = [](const fs::path& file) { return file.extension() == ".lock"; };
  EXPECT_TRUE(std::ranges::all_of(files_below(folder.path()), is_lock));
}

TEST_F(Cache, ARememberedDigestIsDroppedWhenOnlyTheContentChanges) {
  const fs::path file = folder / "big";
  must(write_file(file, std::string(1'000'000, 'a')));
  const auto written = fs::last_write_time(file);
  must(sleep_for(30ms));
  const std::string first = must(store->digest(file));
  ASSERT_EQ(list_folder(folder / "digests").size(), 1);

  must(write_file(folder / "other", std::string(1'000'000, 'b')));
  must(copy_one_file(folder / "other", file)); // the same inode and size
  fs::last_write_time(file, written);
  EXPECT_NE(must(store->digest(file)), first);
}

TEST_F(Cache, OpeningSweepsAbandonedScratchButNotThatInUse) {
  const TempFolder in_use = must(store->scratch());
  const fs::path abandoned = folder / "tmp" / (unique_name() + "@" + safe_file_name(host_name()));
  must(make_folder(abandoned));
  must(write_file(abandoned / "owner.lock", ""));
  const auto second = must(Store::open(folder.path()));
  EXPECT_TRUE(is_folder(in_use.path()));
  EXPECT_FALSE(is_folder(abandoned));
}

TEST_F(Cache, PruningRemovesTheLeastRecentlyUsed) {
  const Entry old = get("old", std::string(5000, 'x'));
  const Entry recent = get("recent", std::string(5000, 'x'));
  fs::last_write_time(old.folder / k_manifest_name, fs::file_time_type::clock::now() - 1h);
  store.reset();
  Progress silent;
  EXPECT_EQ(must(prune(folder.path(), {.max_bytes = 8000}, silent)).size(), 1);
  EXPECT_FALSE(is_folder(old.folder));
  EXPECT_TRUE(is_folder(recent.folder));
}

TEST_F(Cache, AFolderOfSomeoneElsesIsNeitherUsedNorPruned) {
  const TempFolder home = temp_folder();
  must(make_folder(home / "tmp/precious"));
  must(make_folder(home / "modules/precious"));
  Progress silent;
  EXPECT_TRUE(says(message_of(Store::open(home.path())), "is not a paceline cache"));
  EXPECT_TRUE(must(prune(home.path(), {.max_bytes = 0}, silent)).empty());
  EXPECT_TRUE(is_folder(home / "tmp/precious"));
  EXPECT_TRUE(is_folder(home / "modules/precious"));
}

} // namespace
} // namespace paceline
