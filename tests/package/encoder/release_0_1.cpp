// Written against 0.1.0, with the headers and names of that release. It does not link the encoder.
#include <encoder/decoded_file.h>
#include <encoder/description.h>
#include <encoder/effort.h>
#include <encoder/encoder.h>
#include <encoder/extra_sections.h>
#include <encoder/ladder.h>
#include <encoder/quality.h>
#include <encoder/trainer.h>
#include <material/channels.h>
#include <material/conventions.h>
#include <material/coverage.h>
#include <material/image.h>
#include <material/material.h>
#include <material/metrics.h>
#include <material/mips.h>
#include <material/normals.h>
#include <material/resample.h>
#include <material/roles.h>
#include <material/similarity.h>
#include <material/srgb.h>
#include <material/tiling.h>

#include <cstdio>

using Names = void(weft::container::Map, weft::container::Channel, weft::container::Grid,
                   weft::container::Plane, weft::encoder::MipQuality, weft::encoder::DecodedFile,
                   decltype(weft::encoder::require_memory(0, 0))*);

// An error of a tenth is 20 dB, by either measure.
int main() {
  weft::Image black(4, 4, 1, weft::SampleType::f32);
  weft::Image grey = black;
  weft::fill_channel(black, 0, 0);
  weft::fill_channel(grey, 0, 0.1F);
  std::printf("%.1f %.1f\n", weft::psnr(weft::mean_squared_errors(black, grey)[0]),
              weft::compare_planes(std::vector<uint16_t>(16, 0), std::vector<uint16_t>(16, 6554), 4).psnr());
}
