#include "modes/transcoder.h"

#include <algorithm>

namespace viewer {
namespace {

constexpr size_t kMostTiles = 256;
constexpr uint32_t kPatchSide = 16;
constexpr uint32_t kRepeatBothWays = 3;

VkFormat vulkan_format(const weft_texture& texture) {
  if (texture.format == WEFT_BLOCK_BC4) return VK_FORMAT_BC4_UNORM_BLOCK;
  if (texture.format == WEFT_BLOCK_BC5) return VK_FORMAT_BC5_UNORM_BLOCK;
  return texture.is_srgb != 0 ? VK_FORMAT_BC7_SRGB_BLOCK : VK_FORMAT_BC7_UNORM_BLOCK;
}

using Copies = std::map<Image*, std::vector<VkBufferImageCopy>>;

// A tile's textures follow each other, each at a multiple of 16 bytes.
VkDeviceSize texture_bytes(const weft_texture& texture, VkExtent2D size) {
  return (weft_blocks_size(static_cast<weft_block_format>(texture.format), size.width, size.height) + 15) /
         16 * 16;
}

void add_copies(const WeftFile& file, const TileRequest& request, VkDeviceSize start, Copies& copies) {
  for (int slot = 0; slot < kSlots; ++slot) {
    if (!file.has(slot)) continue;
    copies[(*request.images)[slot].get()].push_back(
        {.bufferOffset = start,
         .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, request.image_mip, 0, 1},
         .imageOffset = {request.image_offset.x, request.image_offset.y, 0},
         .imageExtent = {request.area.extent.width, request.area.extent.height, 1}});
    start += texture_bytes(file.textures[slot], request.area.extent);
  }
}

}  // namespace

void add_block_images(const Gpu& gpu, Account& account, const WeftFile& file, VkExtent2D size, uint32_t mips,
                      BlockImages& images) {
  for (int slot = 0; slot < kSlots; ++slot) {
    if (file.has(slot) && images[slot] == nullptr)
      images[slot] = std::make_unique<Image>(gpu, account, vulkan_format(file.textures[slot]), size, mips,
                                             kTextureUsage);
  }
}

Descriptors block_textures(const Context& context, const Material& material,
                           const std::function<const BlockImages&(size_t)>& images_of) {
  Descriptors all;
  for (int s = 0; s < kSlots; ++s) {
    const Slot& slot = material.slots[s];
    const Image* image = nullptr;
    if (slot.file >= 0)
      image =
          images_of(slot.file)[context.scene.files[slot.file].texture_of(static_cast<SlotIndex>(s))].get();
    all.push_back(context.texture(image, slot.wrap));
  }
  return all;
}

Transcoder::Transcoder(Context& context, Account& account, VkDeviceSize batch_bytes)
    : context_(context),
      materials_(context.upload_files(account)),
      blocks_(context.gpu, account, batch_bytes,
              VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT, Place::device),
      tiles_(context.gpu, account, kMostTiles * sizeof(Tile), VK_BUFFER_USAGE_STORAGE_BUFFER_BIT,
             Place::host),
      textures_(context.gpu, account, context.scene.files.size() * sizeof(WeftFile::textures),
                VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, Place::host) {
  // A slot that a file lacks has no format, so the shader skips it.
  auto next = textures_.items<weft_texture>().begin();
  for (const WeftFile& file : context.scene.files)
    next = std::copy(file.textures.begin(), file.textures.end(), next);
}

// Tiles share a dispatch if they have the same shader, and need as many groups.
std::tuple<std::string, uint32_t, uint32_t> Transcoder::dispatch_of(const TileRequest& request) const {
  return {context_.compiler.generate(context_.scene.files[request.file].path),
          (request.area.extent.width + kPatchSide - 1) / kPatchSide,
          (request.area.extent.height + kPatchSide - 1) / kPatchSide};
}

void Transcoder::transcode(std::vector<TileRequest> requests) {
  std::sort(requests.begin(), requests.end(),
            [&](const TileRequest& a, const TileRequest& b) { return dispatch_of(a) < dispatch_of(b); });
  for (std::span<const TileRequest> left = requests; !left.empty();) left = left.subspan(run_batch(left));
}

size_t Transcoder::run_batch(std::span<const TileRequest> requests) {
  const auto dispatch = dispatch_of(requests.front());
  Copies copies;
  uint32_t count = 0;
  VkDeviceSize end = 0;
  for (const TileRequest& request : requests) {
    const WeftFile& file = context_.scene.files[request.file];
    const VkDeviceSize start = end;
    for (const weft_texture& texture : file.textures) end += texture_bytes(texture, request.area.extent);
    if (count == kMostTiles || end > blocks_.size || dispatch_of(request) != dispatch) break;
    tiles_.items<Tile>()[count++] = {.material = file.gpu_offset,
                                     .mip = static_cast<int32_t>(request.mip),
                                     .x = request.area.offset.x,
                                     .y = request.area.offset.y,
                                     .width = request.area.extent.width,
                                     .height = request.area.extent.height,
                                     .wrap = kRepeatBothWays,
                                     .first_texture = static_cast<uint32_t>(request.file * kSlots),
                                     .texture_count = kSlots,
                                     .blocks = static_cast<uint32_t>(start)};
    add_copies(file, request, start, copies);
  }
  if (count == 0) throw std::logic_error("a tile is larger than the transcoder's buffer");

  const Descriptors descriptors{materials_.storage(), blocks_.storage(), tiles_.storage(),
                                textures_.storage()};
  const std::string& shape = std::get<0>(dispatch);
  if (!pipelines_.contains(shape))
    pipelines_.try_emplace(shape, context_.gpu, descriptors, context_.compiler.compile_tiles(shape));
  context_.gpu.run([&](VkCommandBuffer commands) {
    pipelines_.at(shape).bind(commands, descriptors);
    vkCmdDispatch(commands, std::get<1>(dispatch), std::get<2>(dispatch), count);
    for (const auto& [image, regions] : copies) {
      image->use_as(commands, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
      vkCmdCopyBufferToImage(commands, blocks_.handle.get(), image->handle.get(), image->layout,
                             static_cast<uint32_t>(regions.size()), regions.data());
      image->use_as(commands, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
    }
  });
  return count;
}

}  // namespace viewer
