#include "pipeline/decompress/device_decoder.h"

#include "codegen/codegen.h"
#include "formats/container/layouts.h"

namespace weft {

DeviceDecoder::DeviceDecoder(gpu::Device& device, const container::Model& model)
    : device_(device), width_(model.width), channels_(model.channels.count) {
  codegen::Options options;
  options.architecture = device.info().architecture;
  options.target = gpu::describe_architecture(options.architecture).kind == gpu::Kind::kCuda
                       ? codegen::Target::cuda
                       : codegen::Target::hip;
  options.name = "material";
  const codegen::Generated code = codegen::generate(model, options);
  module_ = device.compile({code.device_code, {}, {"WEFT_RECTANGLE_KERNEL_ONLY"}});

  const weft_device::BufferSource source = device_source(model);
  const weft_device::BufferWriter plan(source, {code.contents, 0}, nullptr);
  if (plan.problem != nullptr) throw gpu::Error(plan.problem);
  std::vector<uint8_t> bytes(plan.size);
  const weft_device::BufferWriter filled(source, {code.contents, 0}, bytes.data());
  material_ = device.copy_of(bytes);
}

std::vector<uint16_t> DeviceDecoder::rows(int mip, int first_row, int count) const {
  constexpr int kThreads = 128;
  constexpr int kBlockTexels = 1024;
  const int width = std::max(1, width_ >> mip);
  const auto row_stride = static_cast<unsigned long long>(width) * channels_;
  const gpu::Buffer codes = device_.allocate(sizeof(uint16_t) * row_stride * count);
  device_.launch(module_, "material_rectangle_kernel",
                 {(width * count + kBlockTexels - 1) / kBlockTexels, kThreads}, material_,
                 std::array{mip, 0, first_row, width, count}, codes, row_stride);
  return device_.read<uint16_t>(codes);
}

}  // namespace weft
