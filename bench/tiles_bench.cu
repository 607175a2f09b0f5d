// Checks tile requests on a card, and then times each way to decode them. scripts/bench-tiles builds it.
#include <chrono>

#include "tests/gpu/tiles/check.cuh"

namespace {

// A rehearsal on the emulator takes each path, with little work.
#ifdef WEFT_EMULATED
constexpr int kSide = 8, kRounds = 1, kCalls = 1, kMostTiles = 16;
#else
constexpr int kSide = 64, kRounds = 5, kCalls = 20, kMostTiles = 4096;
#endif
constexpr int kCopies = 32;  // Of each material, each with its own memory.

// The least of several rounds, with the launches' own cost.
double milliseconds(const Job& job, int blocks) {
  double least = 1e9;
  for (int round = 0; round < kRounds; ++round) {
    const auto start = std::chrono::steady_clock::now();
    for (int call = 0; call < kCalls; ++call) require_success(job.run(blocks));
    require_success(API(DeviceSynchronize)());
    const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
    least = std::min(least, taken.count() / kCalls);
  }
  return least;
}

// Whole tiles of mip 0, each asked for about 64 times, as a frame's feedback does.
std::vector<Tile> feedback(const File* const (&files)[2], int tiles) {
  std::vector<Tile> seen, requests;
  for (int i = 0; i < tiles; ++i) {
    const auto material = static_cast<unsigned short>(random_below(2 * kCopies));
    const auto along = [](uint32_t side) {
      return static_cast<unsigned short>(random_below(std::max(1U, side / kSide)));
    };
    seen.push_back(
        {material, 0, along(files[material % 2]->info.width), along(files[material % 2]->info.height)});
  }
  for (int i = 0; i < 64 * tiles; ++i) requests.push_back(seen[random_below(tiles)]);
  return requests;
}

int multiprocessors() {
  int count = 0;
#ifdef __HIP__
  require_success(hipDeviceGetAttribute(&count, hipDeviceAttributeMultiprocessorCount, 0));
#else
  require_success(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, 0));
#endif
  return count;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return std::fprintf(stderr, "usage: tiles_bench FIRST.weft SECOND.weft\n"), 2;
  const File first(argv[1]), second(argv[2]);
  const File* const files[] = {&first, &second};
  check_tiles(first, second, kSide);
  std::printf("Tile requests give the CPU's bits. Milliseconds a batch, for tiles of %dx%d:\n\n", kSide,
              kSide);

  DeviceMemory memory;
  std::vector<const unsigned char*> materials;
  for (int i = 0; i < 2 * kCopies; ++i)
    materials.push_back(memory.copy_of(files[i % 2]->buffer(kEveryLayout)));
  const int channels = static_cast<int>(std::max(first.info.channel_count, second.info.channel_count));

  std::printf(
      "| Requests | Tiles | Sorting alone | Persistent grid | Its blocks a multiprocessor | Launched by "
      "shape | Ratio |\n"
      "|---|---|---|---|---|---|---|\n");
  for (int tiles = 16; tiles <= kMostTiles; tiles *= 16) {
    Job job(materials, feedback(files, tiles), kSide, channels, tiles);
    double persistent = 1e9;
    int best = 0;
    for (const int each : {2, 4, 8}) {
      const double time = milliseconds(job, each * multiprocessors());
      if (time < persistent) persistent = time, best = each;
    }
    const double by_shape = kLaunchesFromKernels ? milliseconds(job, 0) : 0;
    const weft_tiles::Summary summary = read_back(job.batch.summary, 1)[0];
    REQUIRE(summary.decoded == summary.distinct && summary.refused == 0 && summary.failed == 0);
    job.batch.slots = 0;
    std::printf("| %d | %d | %.3f | %.3f | %d |", job.batch.request_capacity, summary.decoded,
                milliseconds(job, 1), persistent, best);
    kLaunchesFromKernels ? std::printf(" %.3f | %.2f |\n", by_shape, by_shape / persistent)
                         : std::printf(" | |\n");
  }
  return 0;
}
