// What the C API's opaque handle holds.
#pragma once

#include "decoder/region.h"
#include "weft/decoder.h"

struct weft_material {
  using Name = std::array<char, weft::container::kMaxNameBytes + 1>;

  weft::container::Bytes file;
  weft::decoder::Runtime runtime;
  weft_target target = WEFT_TARGET_SCALAR;
  uint8_t* prepared = nullptr;
  // The file's names do not end in a zero.
  Name name{};
  std::array<Name, weft::container::kMaxChannels> map_names{};
};
