// Reading an image file that a test holds in memory.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "formats/image/image_reader.h"
#include "tests/support/image_files.h"

namespace weft::test {

inline ImageSource source_of(const std::string& name, std::string_view file) {
  const FileBytes bytes = std::as_bytes(std::span(file));
  ImageSource source(name);
  source.bytes = std::make_shared<const std::vector<std::byte>>(bytes.begin(), bytes.end());
  return source;
}

// Also checks that the header foretold the image.
inline Image read(const std::string& name, std::string_view file, AlphaUse use = AlphaUse::unknown) {
  Notes unread;
  const ImageInfo info = probe_image(source_of(name, file));
  Image image = read_image(source_of(name, file), use, unread);
  EXPECT_EQ(std::tuple(image.width(), image.height(), image.type()),
            std::tuple(info.width, info.height, info.type));
  EXPECT_TRUE(image.channels() == info.channels || (info.channels % 2 == 0 && image.channels() % 2 == 1));
  return image;
}

inline Samples samples_in(std::string_view file, AlphaUse use = AlphaUse::unknown) {
  return samples_of(read("some.image", file, use));
}

inline testing::AssertionResult refused(std::string_view file, const std::string& cause) {
  return fails_with([&] { return read("some.image", file); }, {"some.image", cause});
}

inline testing::AssertionResult refused_wherever_cut(std::string_view file) {
  for (size_t size = 0; size < file.size(); ++size) {
    if (!refused(file.substr(0, size), ""))
      return testing::AssertionFailure() << "read from " << size << " bytes";
  }
  return testing::AssertionSuccess();
}

// Whether reading `file` says anything with `part` in it.
inline bool notes(std::string_view file, const std::string& part, AlphaUse use = AlphaUse::unknown) {
  Notes said;
  static_cast<void>(read_image(source_of("some.image", file), use, said));
  std::string text = probe_image(source_of("some.image", file)).ignored;
  for (const Note& note : said.all) text += note.text;
  return text.find(part) != std::string::npos;
}

}  // namespace weft::test
