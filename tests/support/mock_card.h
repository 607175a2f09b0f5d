// A card whose training the CPU does, and ways to tell what happened while it trained.
#pragma once

#include <chrono>
#include <functional>
#include <thread>

#include "encoder/training_device.h"
#include "formats/image/image_writer.h"
#include "tests/support/temp_folder.h"

namespace weft::test {

// Calls `training` as each run starts.
inline encoder::TrainingDevice mock_card(const std::function<void()>& training) {
  encoder::TrainingDevice card{"cuda:0", "mock", "mock", encoder::Processor::gpu};
  card.make_backend = [training](auto&&... arguments) {
    training();
    return encoder::make_cpu_backend(arguments...);
  };
  return card;
}

// The limit only keeps a failing test from hanging.
inline bool eventually(const std::function<bool()>& holds) {
  const auto limit = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!holds() && std::chrono::steady_clock::now() < limit)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  return holds();
}

// An RGB image that is large enough to need a network.
inline void write_ramps(const TempFolder& folder, const std::string& name, bool grey = false) {
  constexpr int kSide = 64;
  Image image(kSide, kSide, 3, SampleType::u8);
  for (int i = 0; i < kSide * kSide * 3; ++i)
    image.bytes()[i] = static_cast<std::byte>(i / 3 * (grey ? 1 : 1 + i % 3) % 251);
  folder.write(name, encode_png(image));
}

}  // namespace weft::test
