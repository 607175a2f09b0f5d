#include <encoder/encoder.h>
#include <material/mips.h>
#include <weft/decoder.h>

#include <cstdio>

// Trains a ramp, and prints the texel at x = 40, which was 160.
int main() {
  weft::Image ramp(64, 64, 1, weft::SampleType::u8);
  for (int i = 0; i < 64 * 64; ++i) ramp.set(i % 64, i / 64, 0, static_cast<float>(i % 64) * 4 / 255);
  weft::Material material{.name = "ramp", .width = 64, .height = 64};
  material.maps.push_back({.name = "height", .channels = {{weft::Role::height}}, .levels = {ramp}});
  weft::build_mips(material);
  const std::vector<uint8_t> file = weft::encoder::encode(material, {.bpp = 9, .fit = {.epochs = 30}}).file;

  weft_material* opened = nullptr;
  uint8_t texel = 0;
  weft_open(file.data(), file.size(), WEFT_TARGET_BEST, &opened, nullptr);
  weft_decode_texel(opened, 0, 40, 9, WEFT_FORMAT_U8, &texel, 1);
  weft_close(opened);
  std::printf("%d\n", texel);
}
