#include "pipeline/inspect/inspect.h"

#include <fmt/format.h>

#include "formats/image/image_writer.h"
#include "formats/limits.h"
#include "import/manifest/manifest.h"
#include "material/channels.h"
#include "pipeline/map_files.h"
#include "pipeline/output_kinds.h"
#include "platform/folders.h"
#include "platform/limits.h"
#include "platform/outputs.h"

namespace weft {

namespace fs = std::filesystem;

namespace {

void check_memory(const MaterialSource& source, bool dumping) {
  // Writing an EXR takes the planes, the compressed blocks and two copies of the file.
  const uint64_t to_dump = uint64_t{4} * 4 * sizeof(float) * source.width * source.height;
  const uint64_t needed = source.load_bytes + (dumping ? to_dump : 0);
  const uint64_t available = os::available_memory();
  if (needed <= available) return;
  refuse(source.name,
         fmt::format("needs {} MiB of memory, and {} MiB is free; use a larger machine or smaller maps",
                     needed / kMiB, available / kMiB));
}

void stage_levels(const Material& material, const fs::path& folder, Outputs& outputs,
                  std::vector<fs::path>& written) {
  for (const Map& map : material.maps) {
    for (size_t mip = 0; mip < map.levels.size(); ++mip) {
      written.push_back(folder / map_file_name(map.name, static_cast<int>(mip), "exr"));
      outputs.stage(written.back(), encode_exr(image_for_export(map.levels[mip], map.channels)),
                    kImageOutput);
    }
  }
}

void add_manifest(const fs::path& file, Outputs& outputs, Inspection& inspection) {
  std::vector<MaterialSource> sources;
  sources.reserve(inspection.materials.size());
  for (const LoadedMaterial& loaded : inspection.materials) sources.push_back(loaded.settled);
  if (file.empty()) {
    inspection.manifest = write_manifest(sources, std::nullopt);
    return;
  }
  const std::string text = write_manifest(sources, file.parent_path());
  outputs.stage(file, std::as_bytes(std::span(text)), kManifestOutput);
  inspection.written.push_back(file);
}

}  // namespace

Inspection inspect(const InspectRequest& request, std::vector<std::string>& warnings) {
  const Input input = resolve_input(request.inputs, request.options);
  warnings.insert(warnings.end(), input.warnings.begin(), input.warnings.end());
  Outputs outputs(input.files, request.replace);
  if (request.manifest_file && !request.manifest_file->empty())
    outputs.check(*request.manifest_file, kManifestOutput);
  Inspection inspection{{}, input.notes, {}, ""};
  std::vector<std::string> errors;
  for (const MaterialSource& source : input.materials) {
    try {
      check_memory(source, request.dump_folder.has_value());
      LoadedMaterial& loaded = inspection.materials.emplace_back(load_and_explain(source, warnings));
      inspection.notes.append(loaded.notes);
      if (request.dump_folder && errors.empty()) {
        const fs::path inner = input.materials.size() > 1 ? safe_file_name(source.name) : "";
        stage_levels(loaded.material, *request.dump_folder / inner, outputs, inspection.written);
      }
      for (Map& map : loaded.material.maps) map.levels.erase(map.levels.begin(), map.levels.end() - 1);
      loaded.material.mapped.clear();
    } catch (const std::runtime_error& error) {
      errors.emplace_back(error.what());
    }
  }
  if (!errors.empty()) throw std::runtime_error(fmt::format("{}", fmt::join(errors, "\n")));
  if (request.manifest_file) add_manifest(*request.manifest_file, outputs, inspection);
  outputs.commit();
  return inspection;
}

}  // namespace weft
