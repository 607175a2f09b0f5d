// Times the generated GLSL beside hardware BC7 through Vulkan, at one texel a pixel, and checks every pixel
// that it timed. `weft` and glslangValidator must be on PATH. The status is 77 if there is no card.
#include <fmt/core.h>
#include <weft/gpu.h>

#include <algorithm>
#include <optional>

#include "bench/sampler/ways.h"
#include "files.h"
#include "vulkan/shader_compiler.h"

namespace weft::bench {
namespace {

using namespace viewer;

struct Arguments {
  std::string file;
  std::pair<uint32_t, uint32_t> frame;
  bool software = false;  // Accepts a device such as lavapipe, whose times mean nothing.
  bool validate = false;  // Turns on Vulkan's validation layers.
};

constexpr int kNotRun = 77;
constexpr VkBufferUsageFlags kCopied = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;

constexpr std::string_view kFrameShader = R"(
const ivec2 kFrame = ivec2({}, {}), kSize = ivec2({}, {});
{}
layout(local_size_x = 8, local_size_y = 8) in;
layout(std430, binding = 1) writeonly buffer Frame {{ uint pixels[]; }};
void main() {{
  uvec2 at = gl_GlobalInvocationID.xy;
  uint pixel = at.y * kFrame.x + at.x;
  if (at.x < kFrame.x && at.y < kFrame.y) pixels[pixel] = read(ivec2(at % uvec2(kSize)), pixel);
}}
)";

bool is_software(const Gpu& gpu) { return gpu.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU; }

uint32_t timestamp_bits(const Gpu& gpu) {
  return listed<VkQueueFamilyProperties>(vkGetPhysicalDeviceQueueFamilyProperties, gpu.physical)[gpu.family]
      .timestampValidBits;
}

// A material on the device in both forms, and the frame that is drawn from it.
class Frame {
 public:
  Frame(const Gpu& gpu, VkExtent2D size, const weft_material* material, const std::vector<Blocks>& bc7)
      : gpu_(gpu),
        size_(size),
        material_(upload(gpu, account_, gpu_buffer(material), VK_BUFFER_USAGE_STORAGE_BUFFER_BIT)),
        pixels_(gpu, account_, VkDeviceSize{4} * size.width * size.height,
                VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | kCopied, Place::device),
        copy_(gpu, account_, pixels_.size, kCopied, Place::host),
        sampler_(gpu.make(vkCreateSampler, vkDestroySampler,
                          {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                           .magFilter = VK_FILTER_LINEAR,
                           .minFilter = VK_FILTER_LINEAR})),
        descriptors_{material_.storage(), pixels_.storage()} {
    require(weft_get_material_info(material, &info));
    for (const Blocks& blocks : bc7) add_texture(blocks);
  }

  // The median of a frame's times. Throws if a pixel is wrong.
  double milliseconds(const Way& way, const ShaderCompiler& compiler) const {
    const Pipeline pipeline(gpu_, descriptors_,
                            compiler.compile("comp", fmt::format(kFrameShader, size_.width, size_.height,
                                                                 info.width, info.height, way.code)));
    // An idle card takes a few tenths of a second to raise its clocks.
    for (double warmed = 0; warmed < 300 && !is_software(gpu_);)
      warmed += std::max(1.0, 21 * draw(pipeline, 21));
    const double time = draw(pipeline, is_software(gpu_) ? 1 : 51);
    check_pixels(way);
    return time;
  }

  weft_material_info info{};

 private:
  static std::vector<std::byte> gpu_buffer(const weft_material* material) {
    constexpr uint32_t kContents = WEFT_LAYOUT_BIT(WEFT_LAYOUT_DOT4);
    size_t size = 0;
    require(weft_write_gpu_buffer(material, kContents, 0, nullptr, 0, &size));
    std::vector<std::byte> bytes(size);
    require(weft_write_gpu_buffer(material, kContents, 0, bytes.data(), size, &size));
    return bytes;
  }

  void add_texture(const Blocks& blocks) {
    Image& image = textures_.emplace_back(gpu_, account_, VK_FORMAT_BC7_UNORM_BLOCK,
                                          VkExtent2D{info.width, info.height}, 1, kTextureUsage);
    const Buffer staging(gpu_, account_, blocks.size(), kCopied, Place::host);
    std::ranges::copy(blocks, staging.items<uint8_t>().begin());
    const VkBufferImageCopy whole{.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                  .imageExtent = {info.width, info.height, 1}};
    gpu_.run([&](VkCommandBuffer commands) {
      image.use_as(commands, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
      vkCmdCopyBufferToImage(commands, staging.handle.get(), image.handle.get(), image.layout, 1, &whole);
      image.use_as(commands, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
    });
    descriptors_.push_back(image.sampled(sampler_.get()));
  }

  // Draws the frame several times, one after another, and gives the median milliseconds.
  double draw(const Pipeline& pipeline, uint32_t rounds) const {
    const auto timers = gpu_.make(vkCreateQueryPool, vkDestroyQueryPool,
                                  {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                   .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                   .queryCount = 2 * rounds});
    gpu_.run([&](VkCommandBuffer commands) {
      vkCmdResetQueryPool(commands, timers.get(), 0, 2 * rounds);
      // No way gives this word, so a pixel that was not drawn is wrong.
      vkCmdFillBuffer(commands, pixels_.handle.get(), 0, VK_WHOLE_SIZE, ~0U);
      pipeline.bind(commands, descriptors_);
      for (uint32_t round = 0; round < rounds; ++round) {
        barrier(commands);
        vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timers.get(), 2 * round);
        vkCmdDispatch(commands, (size_.width + 7) / 8, (size_.height + 7) / 8, 1);
        vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timers.get(), 2 * round + 1);
      }
    });
    std::vector<uint64_t> stamps(2 * rounds), ticks(rounds);
    check(vkGetQueryPoolResults(gpu_.device.get(), timers.get(), 0, stamps.size(), 8 * stamps.size(),
                                stamps.data(), 8, VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
          "reading the timers");
    const uint64_t valid = ~uint64_t{0} >> (64 - timestamp_bits(gpu_));
    for (size_t round = 0; round < rounds; ++round)
      ticks[round] = (stamps[2 * round + 1] - stamps[2 * round]) & valid;
    std::ranges::sort(ticks);
    return static_cast<double>(ticks[rounds / 2]) * gpu_.properties.limits.timestampPeriod / 1e6;
  }

  void check_pixels(const Way& way) const {
    const VkBufferCopy all{0, 0, pixels_.size};
    gpu_.run([&](VkCommandBuffer commands) {
      vkCmdCopyBuffer(commands, pixels_.handle.get(), copy_.handle.get(), 1, &all);
    });
    // Mapped memory may be uncached, and then only a bulk copy reads it quickly.
    const std::vector<uint32_t> words(copy_.items<uint32_t>().begin(), copy_.items<uint32_t>().end());
    for (size_t y = 0; y < size_.height; ++y) {
      for (size_t x = 0; x < size_.width; ++x) {
        if (!way.accepts(words[y * size_.width + x], y % info.height * info.width + x % info.width))
          throw std::runtime_error(fmt::format("\"{}\" is wrong at pixel {}, {}", way.label, x, y));
      }
    }
  }

  const Gpu& gpu_;
  VkExtent2D size_;
  Account account_;
  Buffer material_, pixels_, copy_;
  Owned<VkSampler> sampler_;
  std::vector<Image> textures_;
  Descriptors descriptors_;
};

void compare_with_bc7(const Gpu& gpu, const Arguments& arguments) {
  const std::vector<uint8_t> bytes = read_file(arguments.file);
  weft_material* material = nullptr;
  weft_error error;
  if (weft_open(bytes.data(), bytes.size(), WEFT_TARGET_BEST, &material, &error) != WEFT_OK)
    throw std::runtime_error(arguments.file + ": " + error.message);
  const std::unique_ptr<weft_material, decltype(&weft_close)> owner(material, weft_close);

  ShaderCompiler compiler;
  const std::string name = compiler.generate(arguments.file);
  const std::vector<Blocks> bc7 = transcode_to_bc7(material);
  std::vector<Way> ways = generated_ways(material, name);
  ways.insert(ways.begin(), bc7_way(material, bc7));
  const auto [width, height] = arguments.frame;
  const Frame frame(gpu, {width, height}, material, bc7);

  fmt::print("{} on {}{}, from {}x{} texels of {} channels.\n\n", name, gpu.properties.deviceName,
             is_software(gpu) ? ", which is EMULATED in software" : "", frame.info.width, frame.info.height,
             frame.info.channel_count);
  fmt::print("| {}x{}, coherent | ms | Times BC7 | Pixels |\n|---|---|---|---|\n", width, height);
  double baseline = 0;
  for (const Way& way : ways) {
    const double time = frame.milliseconds(way, compiler);
    if (&way == ways.data()) baseline = time;
    fmt::print("| {} | {:.3f} | {:.1f} | All right |\n", way.label, time, time / baseline);
    std::fflush(stdout);
  }
}

std::optional<Arguments> parse_arguments(const std::vector<std::string>& words) {
  Arguments arguments;
  auto& [width, height] = arguments.frame;
  char more = 0;
  if (words.size() < 2 || std::sscanf(words[1].c_str(), "%5ux%5u%c", &width, &height, &more) != 2) return {};
  if (std::min(width, height) < 1 || std::max(width, height) > 16384) return {};
  arguments.file = words[0];
  for (const std::string& word : std::span(words).subspan(2)) {
    if (word != "--software" && word != "--validate") return {};
    (word == "--software" ? arguments.software : arguments.validate) = true;
  }
  return arguments;
}

int run(const Arguments& arguments) {
  std::optional<Gpu> gpu;
  try {
    gpu.emplace(std::vector<const char*>{}, arguments.validate);
    if (is_software(*gpu) && !arguments.software) throw std::runtime_error("its only device is software");
    if (timestamp_bits(*gpu) == 0) throw std::runtime_error("its device has no timers");
  } catch (const std::runtime_error& error) {
    fmt::print(stderr, "Vulkan cannot be used: {}\n", error.what());
    return kNotRun;
  }
  compare_with_bc7(*gpu, arguments);
  return validation_messages() == 0 ? 0 : 1;
}

}  // namespace
}  // namespace weft::bench

int main(int argc, char** argv) {
  try {
    if (const auto arguments = weft::bench::parse_arguments({argv + 1, argv + argc}))
      return weft::bench::run(*arguments);
    std::fprintf(stderr, "usage: %s FILE.weft WIDTHxHEIGHT [--software] [--validate]\n", argv[0]);
    return 2;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", argv[0], error.what());
    return 1;
  }
}
