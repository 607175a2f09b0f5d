#include "formats/image/image_writer.h"

#include <png.h>
#include <tinyexr.h>

#include <bit>
#include <csetjmp>
#include <cstdlib>
#include <memory>
#include <stdexcept>
#include <string>

#include "formats/image/signature.h"
#include "material/channels.h"

namespace weft {
namespace {

void append_png_bytes(png_structp png, png_bytep data, size_t size) {
  auto& file = *static_cast<std::vector<std::byte>*>(png_get_io_ptr(png));
  const auto* bytes = reinterpret_cast<const std::byte*>(data);
  try {
    file.insert(file.end(), bytes, bytes + size);
    return;
  } catch (const std::bad_alloc&) {
    file.clear();
  }
  png_longjmp(png, 1);
}

// libpng reports an error by jumping back here, so this function owns nothing.
bool write_png(png_structp png, png_infop info, const Image& image, std::vector<std::byte>& file) {
  constexpr int kColorTypes[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGB,
                                 PNG_COLOR_TYPE_RGBA};
  if (setjmp(png_jmpbuf(png)) != 0) return false;
  const size_t bytes = sample_bytes(image.type());
  png_set_write_fn(png, &file, append_png_bytes, [](png_structp) {});
  png_set_IHDR(png, info, image.width(), image.height(), static_cast<int>(8 * bytes),
               kColorTypes[image.channels() - 1], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
               PNG_FILTER_TYPE_DEFAULT);
  // On textures the defaults take several times as long, for files that are little smaller.
  png_set_compression_level(png, 2);
  png_set_filter(png, 0, PNG_FILTER_PAETH);
  png_text software{};
  software.compression = PNG_TEXT_COMPRESSION_NONE;
  software.key = const_cast<char*>("Software");
  software.text = const_cast<char*>(kSignature.data());
  png_set_text(png, info, &software, 1);
  png_write_info(png, info);
  if (std::endian::native == std::endian::little) png_set_swap(png);
  for (int y = 0; y < image.height(); ++y) {
    png_write_row(png, reinterpret_cast<png_const_bytep>(&image.bytes()[y * image.row_samples() * bytes]));
  }
  png_write_end(png, nullptr);
  return true;
}

}  // namespace

std::vector<std::byte> encode_png(const Image& image) {
  if (image.type() == SampleType::f32) return encode_png(convert_samples(image, SampleType::u16));
  std::vector<std::byte> file;
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(png);
  const bool written = info != nullptr && write_png(png, info, image, file);
  png_destroy_write_struct(&png, &info);
  if (!written) throw std::runtime_error("cannot encode a PNG file: out of memory");
  return file;
}

std::vector<std::byte> encode_exr(const Image& image) {
  const int count = image.channels();
  const std::string_view letters = count < 3 ? "YA" : kChannelLetters;
  std::vector<Image> planes;
  std::vector<unsigned char*> plane_data(count);
  std::vector<EXRChannelInfo> channels(count);
  std::vector<int> types(count, TINYEXR_PIXELTYPE_FLOAT);
  planes.reserve(count);
  for (int i = 0; i < count; ++i) {
    const int source = count - 1 - i;  // A file lists its channels alphabetically.
    Image& plane = planes.emplace_back(image.width(), image.height(), 1, SampleType::f32);
    copy_channel(image, source, plane, 0);
    plane_data[i] = reinterpret_cast<unsigned char*>(plane.bytes().data());
    channels[i].name[0] = letters[source];
  }

  EXRHeader header;
  InitEXRHeader(&header);
  header.num_channels = count;
  header.channels = channels.data();
  header.pixel_types = types.data();
  header.requested_pixel_types = types.data();
  header.compression_type = TINYEXR_COMPRESSIONTYPE_ZIP;
  std::vector<unsigned char> signature(kSignature.begin(), kSignature.end());
  EXRAttribute software{"software", "string", signature.data(), static_cast<int>(signature.size()), 0};
  header.custom_attributes = &software;
  header.num_custom_attributes = 1;
  EXRImage exr;
  InitEXRImage(&exr);
  exr.width = image.width();
  exr.height = image.height();
  exr.num_channels = count;
  exr.images = plane_data.data();

  unsigned char* memory = nullptr;
  const size_t size = SaveEXRImageToMemory(&exr, &header, &memory, nullptr);
  const std::unique_ptr<std::byte, decltype(&std::free)> file(reinterpret_cast<std::byte*>(memory),
                                                              std::free);
  if (size == 0) throw std::runtime_error("cannot encode an EXR file");
  return {file.get(), file.get() + size};
}

}  // namespace weft
