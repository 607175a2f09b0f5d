// What can be asked of an image before its material is loaded. Errors are std::runtime_error.
#pragma once

#include <functional>

#include "formats/image/image_reader.h"

namespace weft {

struct ImageSurvey {
  bool grey = false;     // But for a lossy format's tint.
  bool normals = false;  // It looks like a tangent-space normal map.
  uint64_t digest = 0;   // Equal for the same texels in any format, and never 0.
};

// Decodes the whole image, so it is only for the few whose names leave a doubt.
[[nodiscard]] ImageSurvey survey_image(const ImageSource& source);

using HeaderReader = std::function<ImageInfo(const ImageSource&)>;

// A batch puts functions here that remember their results.
struct ImageProbe {
  // Nothing if the image cannot be read, which is for its material to report.
  [[nodiscard]] std::optional<ImageSurvey> try_survey(const std::filesystem::path& file) const;

  HeaderReader header = probe_image;
  std::function<ImageSurvey(const ImageSource&)> survey = survey_image;
};

}  // namespace weft
