#include "pipeline/decompress.h"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include "encoder/encoder.h"
#include "formats/image_writer.h"
#include "material/channels.h"
#include "pipeline/interrupted.h"
#include "pipeline/json_report.h"
#include "pipeline/map_files.h"
#include "pipeline/os.h"
#include "pipeline/outputs.h"
#include "pipeline/weft_file.h"

namespace weft {
namespace {

OutputFormat format_of(const container::Map& map, const DecompressRequest& request) {
  return request.format.value_or(map.source_type == container::SourceType::f32 ? OutputFormat::exr
                                                                               : OutputFormat::png);
}

void check_request(const container::Model& model, const DecompressRequest& request) {
  const int mip = request.mip.value_or(0);
  if (mip >= model.mip_count()) {
    throw std::runtime_error(
        fmt::format("there is no mip {}; its mips are 0 to {}", mip, model.mip_count() - 1));
  }
  uint64_t texel_bytes = 0;
  for (const container::Map& map : model.maps) {
    texel_bytes += map.channels * (format_of(map, request) == OutputFormat::exr ? 4 : 2);
  }
  // The images, and their encoded files.
  encoder::require_memory(2 * texel_bytes * model.mip_width(mip) * model.mip_height(mip),
                          os::available_memory());
}

std::vector<std::string> clamping_warnings(const container::Model& model, const DecompressRequest& request) {
  std::vector<std::string> warnings;
  for (int m = 0; m < model.maps.count; ++m) {
    const container::Channel* first = &model.channels[model.first_channel(m)];
    const bool outside =
        std::any_of(first, first + model.maps[m].channels, [](const container::Channel& channel) {
          return channel.value(channel.min_code) < 0 || channel.value(channel.max_code) > 1;
        });
    if (outside && format_of(model.maps[m], request) == OutputFormat::png) {
      warnings.push_back(fmt::format(
          "{} has values outside 0 to 1, which PNG clamps; --format exr keeps them", model.maps[m].name));
    }
  }
  return warnings;
}

}  // namespace

Decompressed decompress(const DecompressRequest& request) {
  const WeftFile file(request.file);
  const container::Model& model = file.model();
  try {
    check_request(model, request);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("{}: {}", request.file.string(), error.what()));
  }
  Decompressed result{{}, clamping_warnings(model, request)};
  Outputs outputs({request.file});
  for (int mip = request.mip.value_or(0); mip <= request.mip.value_or(model.mip_count() - 1); ++mip) {
    std::vector<Image> images = file.decoded().images(mip, request.format == OutputFormat::exr);
    std::vector<std::vector<std::byte>> encoded(images.size());
    tbb::parallel_for(0, model.maps.count, [&](int m) {
      const Image image = image_for_export(std::exchange(images[m], {}), file.channels_of(m));
      encoded[m] =
          format_of(model.maps[m], request) == OutputFormat::exr ? encode_exr(image) : encode_png(image);
    });
    for (int m = 0; m < model.maps.count; ++m) {
      if (request.interrupted()) throw Interrupted();
      const bool exr = format_of(model.maps[m], request) == OutputFormat::exr;
      result.files.push_back(request.folder / map_file_name(model.maps[m].name, mip, exr ? "exr" : "png"));
      outputs.stage(result.files.back(), encoded[m]);
    }
  }
  outputs.commit();
  return result;
}

std::string decompressed_json(const Decompressed& result) {
  return report_line({{"files", result.files}, {"warnings", result.warnings}});
}

}  // namespace weft
