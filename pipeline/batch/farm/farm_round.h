// One round of tasks, from its script to its last answer.
#pragma once

#include "pipeline/batch/builder.h"
#include "pipeline/batch/farm/farm_job.h"
#include "pipeline/batch/farm/farm_options.h"
#include "pipeline/batch/farm/slurm.h"

namespace weft::batch {

using AnswerTaker = std::function<void(const std::string& name, Entry entry)>;

// Writes the job to `file`, runs it, and passes on each answer as it shows. Returns why each of the others
// did not come. If this throws, as on Ctrl-C, the tasks have been cancelled.
[[nodiscard]] std::map<std::string, std::string> run_round(const FarmJob& job,
                                                           const std::filesystem::path& file,
                                                           const SlurmSite& site, const FarmOptions& options,
                                                           const BuildEvents& events,
                                                           const AnswerTaker& take);

}  // namespace weft::batch
