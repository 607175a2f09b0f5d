// Mode 1: the model's own images, as 8-bit RGBA with mips.
#include <stb_image.h>
#include <stb_image_resize.h>

#include <bit>
#include <cstring>

#include "modes/mode.h"

namespace viewer {
namespace {

class SourceMode : public Mode {
 public:
  explicit SourceMode(Context& context) : context_(context) {
    for (const Material& material : context.scene.materials) {
      for (int s = 0; s < kSlots; ++s) {
        const Key key = key_of(material, s);
        if (material.slots[s].is_used != 0 && !images_.contains(key)) images_.emplace(key, load(key));
      }
    }
  }

  std::string reader(const Material&) override {
    return "#define FROM_SOURCE\n" + include_line("textures.glsl");
  }

  [[nodiscard]] Descriptors descriptors(const Material& material) const override {
    Descriptors all;
    for (int s = 0; s < kSlots; ++s) {
      const Slot& slot = material.slots[s];
      all.push_back(
          context_.texture(slot.is_used != 0 ? &images_.at(key_of(material, s)) : nullptr, slot.wrap));
    }
    return all;
  }

 private:
  using Key = std::pair<int, bool>;  // The image, and whether it is sRGB.

  static Key key_of(const Material& material, int slot) {
    return {material.slots[slot].image, slot == kColor || slot == kEmissive};
  }

  Image load(Key key) {
    const Scene& scene = context_.scene;
    const auto [index, srgb] = key;
    const SourceImage none;
    const SourceImage& source = index >= 0 && index < std::ssize(scene.images) ? scene.images[index] : none;
    int width = 0;
    int height = 0;
    const std::unique_ptr<uint8_t, decltype(&stbi_image_free)> texels(
        stbi_load_from_memory(source.file.data(), static_cast<int>(source.file.size()), &width, &height,
                              nullptr, 4),
        stbi_image_free);
    if (texels == nullptr) {
      const std::string name = source.path.empty() ? std::to_string(index) : source.path.string();
      throw std::runtime_error(scene.path.string() + ": its image " + name +
                               " is missing, or is not PNG or JPEG; the other modes do not need it");
    }
    const VkExtent2D size{static_cast<uint32_t>(width), static_cast<uint32_t>(height)};
    Image image(context_.gpu, memory, srgb ? VK_FORMAT_R8G8B8A8_SRGB : VK_FORMAT_R8G8B8A8_UNORM, size,
                std::bit_width(std::max(size.width, size.height)), kTextureUsage);
    fill(image, texels.get(), srgb);
    return image;
  }

  void fill(Image& image, const uint8_t* texels, bool srgb) {
    std::vector<VkBufferImageCopy> mips(image.range.levelCount);
    VkDeviceSize end = 0;
    for (uint32_t mip = 0; mip < mips.size(); ++mip) {
      const VkExtent3D size{mip_side(image.size.width, mip), mip_side(image.size.height, mip), 1};
      mips[mip] = {end, 0, 0, {VK_IMAGE_ASPECT_COLOR_BIT, mip, 0, 1}, {}, size};
      end += VkDeviceSize{4} * size.width * size.height;
    }
    std::vector<uint8_t> all(end);
    std::memcpy(all.data(), texels, size_t{4} * image.size.width * image.size.height);
    for (size_t mip = 1; mip < mips.size(); ++mip) {
      const glm::ivec2 from(mips[mip - 1].imageExtent.width, mips[mip - 1].imageExtent.height);
      const glm::ivec2 to(mips[mip].imageExtent.width, mips[mip].imageExtent.height);
      stbir_resize_uint8_generic(&all[mips[mip - 1].bufferOffset], from.x, from.y, 0,
                                 &all[mips[mip].bufferOffset], to.x, to.y, 0, 4, 3,
                                 STBIR_FLAG_ALPHA_PREMULTIPLIED, STBIR_EDGE_CLAMP, STBIR_FILTER_BOX,
                                 srgb ? STBIR_COLORSPACE_SRGB : STBIR_COLORSPACE_LINEAR, nullptr);
    }
    const Buffer staging(context_.gpu, memory, end, VK_BUFFER_USAGE_TRANSFER_SRC_BIT, Place::host);
    std::memcpy(staging.mapped, all.data(), end);
    context_.gpu.run([&](VkCommandBuffer commands) {
      image.use_as(commands, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
      vkCmdCopyBufferToImage(commands, staging.handle.get(), image.handle.get(), image.layout,
                             image.range.levelCount, mips.data());
      image.use_as(commands, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
    });
  }

  Context& context_;
  std::map<Key, Image> images_;
};

}  // namespace

std::unique_ptr<Mode> source_mode(Context& context) { return std::make_unique<SourceMode>(context); }

}  // namespace viewer
