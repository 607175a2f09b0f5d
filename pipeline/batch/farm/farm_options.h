#pragma once

#include <string>
#include <vector>

namespace weft::batch {

struct FarmOptions {
  std::vector<std::string> sbatch_arguments;
  size_t most_shards = 1000;
  int retries = 2;
  // How long a finished task's files may take to show. NFS keeps a folder's listing for up to a minute.
  int latency_seconds = 120;
};

}  // namespace weft::batch
