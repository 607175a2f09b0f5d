#include "platform/shared_library.h"

#include <gtest/gtest.h>

#include "tests/support/temp_folder.h"

namespace weft::test {
namespace {

TEST(SharedLibrary, GivesSymbolsAndTheFileThatHoldsThem) {
  os::SharedLibrary::Failure failure;
  const std::optional<os::SharedLibrary> library = os::SharedLibrary::open("libm.so.6", failure);
  if (!library) FAIL() << failure.reason;
  EXPECT_EQ(library->symbol("no_such_function"), nullptr);
  EXPECT_TRUE(os::file_holding(library->symbol("cbrt")).filename().string().starts_with("libm"));
}

TEST(SharedLibrary, TellsAnAbsentFileFromABrokenOne) {
  const TempFolder folder;
  os::SharedLibrary::Failure failure;
  EXPECT_FALSE(os::SharedLibrary::open(folder / "absent.so", failure));
  EXPECT_TRUE(failure.absent);
  EXPECT_FALSE(os::SharedLibrary::open(folder.write("broken.so", "text"), failure));
  EXPECT_FALSE(failure.absent);
  EXPECT_NE(failure.reason.find("broken.so"), std::string::npos);
}

}  // namespace
}  // namespace weft::test
