// What compress() does side by side. Each test makes one thing wait until another has begun.
#include "pipeline/compress/compress.h"

#include <gtest/gtest.h>

#include <atomic>

#include "pipeline/compress/material_job.h"
#include "tests/support/mock_card.h"

namespace weft::test {
namespace {

namespace fs = std::filesystem;

class Overlap : public testing::Test {
 protected:
  Overlap() {
    write_ramps(folder, "in/a_Color.png");
    write_ramps(folder, "in/a_Roughness.png", true);
    request.options.encode.fit.epochs = 1;
    request.options.encode.shape = "cell-xs-f2c1";
    // Loading starts by asking.
    observer.interrupted = [this, main = std::this_thread::get_id()] {
      ++(std::this_thread::get_id() == main ? asked_here : asked_elsewhere);
      return false;
    };
  }

  TempFolder folder;
  CompressRequest request{{folder / "in"}, folder / "out/", {}, {}, {}};
  CompressObserver observer;
  std::atomic<int> asked_here = 0;
  std::atomic<int> asked_elsewhere = 0;
};

TEST_F(Overlap, TheCardOpensAndItsKernelsCompileWhileTheImagesLoad) {
  std::vector<std::string> events;
  encoder::TrainingDevice card = mock_card([&] { events.emplace_back("train"); });
  card.prepare = [&](const container::Model& plan) {
    events.push_back("compile for " + std::to_string(plan.outputs()));
  };
  std::atomic<bool> opened = false;
  observer.interrupted = [&] {
    ++asked_here;
    return !eventually([&] { return opened.load(); });
  };
  request.choose_device = [&](const encoder::CardOpened& tell) {
    EXPECT_TRUE(eventually([&] { return asked_here > 0; }));
    tell(card);
    opened = true;
    return encoder::DeviceChoice{{card}};
  };
  observer.chose = [&](const encoder::DeviceChoice& choice) { events.push_back(choice.devices[0].name); };
  EXPECT_EQ(compress(request, observer).materials.size(), 1U);
  EXPECT_EQ(events, (std::vector<std::string>{"compile for 4", "cuda:0", "compile for 4", "train"}));
}

TEST_F(Overlap, ACardThatCannotBeUsedFailsTheWholeRequest) {
  request.choose_device = [](const encoder::CardOpened&) -> encoder::DeviceChoice {
    throw std::runtime_error("no driver");
  };
  EXPECT_THROW(static_cast<void>(compress(request, observer)), std::runtime_error);
  EXPECT_FALSE(fs::exists(folder / "out"));
}

TEST_F(Overlap, TheNextMaterialLoadsWhileTheCardTrains) {
  write_ramps(folder, "in/b_Color.png");
  request.options.encode.fit.device =
      mock_card([&] { EXPECT_TRUE(eventually([&] { return asked_elsewhere > 0; })); });
  const Compressed result = compress(request, observer);
  ASSERT_EQ(result.materials.size(), 2U);
  EXPECT_EQ(result.materials[1].name, "b");
  EXPECT_EQ(result.materials[1].maps.size(), 1U);
}

TEST_F(Overlap, TheNextMaterialWaitsIfBothDoNotFitInMemory) {
  write_ramps(folder, "in/b_Color.png");
  encoder::EncodeOptions& options = request.options.encode;
  options.fit.device = mock_card([] {});
  options.memory_limit = likely_memory(resolve_input(request.inputs, {}).materials[0], options);
  EXPECT_EQ(compress(request, observer).materials.size(), 2U);
  EXPECT_EQ(asked_elsewhere, 0);
}

TEST_F(Overlap, TheFileIsStagedWhileItIsScoredAndRemovedIfThatFails) {
  observer.progress = [&](std::string_view, std::string_view stage, double) {
    if (stage != "scoring") return;
    EXPECT_TRUE(eventually([&] { return !fs::is_empty(folder / "out"); }));
    throw std::runtime_error("cannot score");
  };
  EXPECT_EQ(compress(request, observer).errors.size(), 1U);
  EXPECT_FALSE(fs::exists(folder / "out"));
}

}  // namespace
}  // namespace weft::test
