#include "import/image_probe.h"

#include <stdexcept>

#include "import/channel_choice.h"
#include "import/normal_maps.h"
#include "material/channels.h"

namespace weft {
namespace {

uint64_t digest_of_texels(Image image) {
  const uint64_t size = uint64_t{1} * image.width() << 32 | image.height();
  const Image full = swizzle(std::move(image), kChannelLetters);
  return (std::hash<std::string_view>()(as_text(full.bytes())) ^ size << 1) | 1;
}

}  // namespace

ImageSurvey survey_image(const ImageSource& source) {
  Image image = read_image(source);
  ImageSurvey survey{is_grey_or_tinted(image), looks_like_normals(image)};
  survey.digest = digest_of_texels(std::move(image));
  return survey;
}

std::optional<ImageSurvey> ImageProbe::try_survey(const std::filesystem::path& file) const {
  try {
    return survey(ImageSource(file));
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

}  // namespace weft
