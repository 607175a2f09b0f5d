#pragma once

#include "pipeline/batch/plan/material_options.h"

namespace weft::batch {

// Builds one shard of a job, on a node. A material that fails is an answer like any other. This throws only
// if the node cannot do the work, so that another may try. `log` gets a line for each material.
void run_farm_task(const std::filesystem::path& job_file, size_t shard, const OptionParser& parser,
                   const std::function<void(const std::string&)>& log,
                   const std::function<bool()>& interrupted);

}  // namespace weft::batch
