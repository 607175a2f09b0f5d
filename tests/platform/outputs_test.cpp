#include "platform/outputs.h"

#include <gtest/gtest.h>
#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>

#include "platform/folders.h"
#include "platform/signals.h"
#include "tests/support/temp_folder.h"

namespace weft::test {
namespace {

namespace fs = std::filesystem;

constexpr OutputKind kNote{[](std::string_view start) { return start.starts_with("note"); }};

class OutputFiles : public testing::Test {
 protected:
  static void stage(Outputs& outputs, const fs::path& path, std::string_view text = "note 2") {
    outputs.stage(path, std::as_bytes(std::span(text)), kNote);
  }

  void write(const fs::path& name, Replace replace = Replace::ours) const {
    Outputs outputs({}, replace);
    stage(outputs, folder_ / name);
    outputs.commit();
  }

  [[nodiscard]] std::vector<std::string> names() const {
    std::vector<std::string> found;
    for (const fs::path& entry : entries_if_any(folder_.path())) found.push_back(entry.filename().string());
    std::sort(found.begin(), found.end());
    return found;
  }

  TempFolder folder_;
};

using Names = std::vector<std::string>;

TEST_F(OutputFiles, OutlastTheRemovalOfTheirEmptyFolder) {
  const fs::path file = folder_ / "new/a";
  int removals = 0;
  const auto write_file = [&] {
    fs::create_directory(file.parent_path());
    if (removals-- > 0) fs::remove(file.parent_path());
    os::write_new_file(file, {});
  };
  removals = 1000;
  EXPECT_THROW(try_writing(file, write_file), WriteError);
  removals = 3;
  try_writing(file, write_file);
  EXPECT_TRUE(fs::exists(file));
}

TEST_F(OutputFiles, ReplaceTheirOwnKindAndPlaceholdersOnly) {
  for (const char* old : {"", "\r\n", "\xEF\xBB\xBF", "note 1"}) {
    folder_.write("a", old);
    write("a");
    EXPECT_EQ(folder_.read("a"), "note 2");
  }
  folder_.write("a", "x");
  EXPECT_THROW(Outputs({}).check(folder_ / "a", kNote), std::runtime_error);
  EXPECT_THROW(write("a"), std::runtime_error);
  EXPECT_EQ(folder_.read("a"), "x");
  write("a", Replace::any);
  EXPECT_EQ(folder_.read("a"), "note 2");
  EXPECT_EQ(names(), Names{"a"});
}

TEST_F(OutputFiles, NeverReplaceAnInputUnderAnyName) {
  const fs::path input = folder_.write("in", "note 1");
  fs::create_hard_link(input, folder_ / "hard");
  fs::create_symlink("in", folder_ / "soft");
  Outputs outputs({input}, Replace::any);
  for (const char* name : {"in", "hard", "soft"})
    EXPECT_THROW(outputs.check(folder_ / name, kNote), std::runtime_error) << name;
}

TEST_F(OutputFiles, FollowAChainOfLinksAndRefuseALoop) {
  fs::create_symlink("b", folder_ / "a");
  fs::create_symlink("new/c", folder_ / "b");
  write("a");
  EXPECT_TRUE(fs::is_symlink(folder_ / "a") && fs::is_symlink(folder_ / "b"));
  EXPECT_EQ(folder_.read("new/c"), "note 2");

  Outputs outputs({});
  stage(outputs, folder_ / "a");
  EXPECT_THROW(stage(outputs, folder_ / "new/../new/c"), std::runtime_error);
  fs::create_symlink("loop", folder_ / "loop");
  EXPECT_THROW(write("loop"), std::runtime_error);
}

TEST_F(OutputFiles, LeaveNothingWithoutACommit) {
  {
    Outputs outputs({});
    stage(outputs, folder_ / "x/y/a");
    outputs.check(folder_ / "z/b", kNote);
  }
  EXPECT_EQ(names(), Names{});
}

TEST_F(OutputFiles, LeaveNothingWhenAbandoned) {
  EXPECT_EXIT(
      {
        Outputs outputs({});
        stage(outputs, folder_ / "done");
        outputs.commit();
        stage(outputs, folder_ / "a");
        stage(outputs, folder_ / "x/y/b");
        Outputs::abandon_all();
        std::_Exit(0);
      },
      testing::ExitedWithCode(0), "");
  EXPECT_EQ(names(), Names{"done"});
}

TEST_F(OutputFiles, AreWrittenWholeInPartsUnlessTheProcessIsEnding) {
  std::string text(9 << 20, 'a');
  text.back() = 'z';
  Outputs outputs({});
  stage(outputs, folder_ / "large", text);
  outputs.commit();
  EXPECT_TRUE(folder_.read("large") == text);
  os::process_is_ending = true;
  EXPECT_THROW(stage(outputs, folder_ / "late", text), WriteError);
  os::process_is_ending = false;
  outputs.discard();
  EXPECT_EQ(names(), Names{"large"});
}

TEST_F(OutputFiles, OfADeadProcessAreSweptAndOfALiveOneAreNot) {
  Outputs live({});
  stage(live, folder_ / "elsewhere/first");
  stage(live, folder_ / "live");
  const Names living = names();
  EXPECT_EXIT(
      {
        Outputs killed({});
        stage(killed, folder_ / "killed");
        std::_Exit(9);
      },
      testing::ExitedWithCode(9), "");
  ASSERT_GT(names().size(), living.size());
  // Age alone condemns no file whose lock is held.
  for (const fs::path& file : entries_if_any(folder_.path()))
    fs::last_write_time(file,
                        fs::last_write_time(file) -
                            std::chrono::hours(std::ranges::count(living, file.filename().string()) * 48));
  sweep_staging(folder_.path());
  EXPECT_EQ(names(), living);
  live.commit();
  EXPECT_EQ(names(), (Names{"elsewhere", "live"}));
}

TEST_F(OutputFiles, OfAnotherMachineAreSweptOnlyAfterADay) {
  const Names foreign{".weft-4321-0badf00d.tmp", ".weft-faraway0-0123456789abcdef.0.tmp",
                      ".weft-faraway0-0123456789abcdef.tmp"};
  for (const std::string& name : foreign) folder_.write(name, "");
  write("a");
  EXPECT_EQ(names().size(), foreign.size() + 1);
  for (const std::string& name : foreign)
    fs::last_write_time(folder_ / name, fs::file_time_type::clock::now() - std::chrono::hours(25));
  write("a");
  EXPECT_EQ(names(), Names{"a"});
}

TEST_F(OutputFiles, CanBeInMoreFoldersThanAProcessHasOpenFiles) {
  EXPECT_EXIT(
      {
        rlimit limit{};
        limit.rlim_cur = limit.rlim_max = 32;
        setrlimit(RLIMIT_NOFILE, &limit);
        Outputs outputs({});
        for (int i = 0; i < 40; ++i) stage(outputs, folder_ / std::to_string(i) / "a");
        outputs.commit();
        std::_Exit(0);
      },
      testing::ExitedWithCode(0), "");
  EXPECT_EQ(entries_if_any(folder_ / "39"), std::vector{folder_ / "39/a"});
}

}  // namespace
}  // namespace weft::test
