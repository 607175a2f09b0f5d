// Two builds of the shared decoder library against each other, each on a file of its own: decoding mip 0 to 8
// bits, transcoding every map's mips to its own format, and the heap that an open material takes. One thread.
#include <dlfcn.h>
#include <fmt/core.h>
#include <malloc.h>

#include <ctime>
#include <fstream>
#include <iterator>
#include <numeric>

#include "bench/program.h"
#include "weft/transcode.h"

namespace weft::bench {
namespace {

constexpr int kRounds = 5;
constexpr uint32_t kBandRows = 32;

double thread_seconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

size_t heap_bytes() { return mallinfo2().uordblks + mallinfo2().hblkhd; }

#define WEFT_CALL(name) find<decltype(name)>(#name)

class Contender {
 public:
  Contender(const std::string& library, const std::string& path, weft_target target)
      : library_(dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL)) {
    if (library_ == nullptr) throw std::runtime_error(dlerror());
    std::ifstream stream(path, std::ios::binary);
    file_.assign(std::istreambuf_iterator<char>(stream), {});
    const auto open = WEFT_CALL(weft_open);
    weft_error error;
    const size_t before = heap_bytes();
    if (open(file_.data(), file_.size(), target, &material_, &error) != WEFT_OK)
      throw std::runtime_error(fmt::format("{}: {}", path, error.message));
    heap = heap_bytes() - before;
    WEFT_CALL(weft_get_material_info)(material_, &info);
    target_name = WEFT_CALL(weft_target_name)(WEFT_CALL(weft_get_target)(material_));
    out_.resize(size_t{kBandRows} * (info.width + 3) * info.channel_count);
  }
  Contender(const Contender&) = delete;
  Contender& operator=(const Contender&) = delete;
  ~Contender() { WEFT_CALL(weft_close)(material_); }

  // For the band of rows from `y`.
  double seconds(bool transcodes, uint32_t mip, uint32_t y) {
    weft_region band;
    WEFT_CALL(weft_get_mip_region)(material_, mip, &band);
    band.y = y;
    band.height = std::min(kBandRows, band.height - y);
    const weft_block_region blocks{mip, 0, y, band.width, band.height};
    const size_t room = out_.size() / info.map_count;
    std::vector<weft_block_output> outputs(info.map_count);
    for (uint32_t map = 0; map < info.map_count; ++map) {
      outputs[map] = {{}, &out_[map * room], 0, room};
      WEFT_CALL(weft_get_map_texture)(material_, map, WEFT_BLOCK_DEFAULT, &outputs[map].texture);
    }
    const auto transcode = WEFT_CALL(weft_transcode);
    const auto decode = WEFT_CALL(weft_decode);
    const double start = thread_seconds();
    const weft_status status = transcodes
                                   ? transcode(material_, &blocks, outputs.data(), info.map_count)
                                   : decode(material_, &band, WEFT_FORMAT_U8, out_.data(), 0, out_.size());
    if (status != WEFT_OK) throw std::runtime_error(WEFT_CALL(weft_status_name)(status));
    return thread_seconds() - start;
  }

  weft_material_info info{};
  size_t heap = 0;
  const char* target_name = nullptr;

 private:
  template <class Function>
  Function* find(const char* name) const {
    return reinterpret_cast<Function*>(dlsym(library_, name));
  }

  void* library_;
  std::vector<char> file_;
  weft_material* material_ = nullptr;
  std::vector<uint8_t> out_;
};

// The two take turns on each band, and each band counts its least time, so a busy machine favours neither.
std::string race(std::array<Contender, 2>& contenders, bool transcodes) {
  const weft_material_info& info = contenders[0].info;
  std::array<std::vector<double>, 2> least;
  for (int round = 0; round < kRounds; ++round) {
    size_t band = 0;
    for (uint32_t mip = 0; mip < (transcodes ? info.mip_count : 1); ++mip) {
      for (uint32_t y = 0; y < std::max(1U, info.height >> mip); y += kBandRows, ++band) {
        for (size_t i = 0; i < contenders.size(); ++i) {
          if (round == 0) least[i].push_back(1e30);
          least[i][band] = std::min(least[i][band], contenders[i].seconds(transcodes, mip, y));
        }
      }
    }
  }
  const double scale = 1e9 / info.width / info.height;
  const double before = scale * std::accumulate(least[0].begin(), least[0].end(), 0.0);
  const double after = scale * std::accumulate(least[1].begin(), least[1].end(), 0.0);
  return fmt::format(R"({{"ns_per_texel": [{:.1f}, {:.1f}], "times_faster": {:.2f}}})", before, after,
                     before / after);
}

void run(const std::vector<std::string>& arguments) {
  if (arguments[0] != "best" && arguments[0] != "avx2")
    throw std::runtime_error("the target must be best or avx2");
  const weft_target target = arguments[0] == "best" ? WEFT_TARGET_BEST : WEFT_TARGET_AVX2;
  std::array contenders{Contender(arguments[1], arguments[2], target),
                        Contender(arguments[3], arguments[4], target)};
  if (contenders[0].info.width != contenders[1].info.width ||
      contenders[0].info.height != contenders[1].info.height)
    throw std::runtime_error("the two materials differ in size");
  fmt::print("{{\"target\": \"{}\", \"decode\": {}, \"transcode\": {}, \"heap_bytes\": [{}, {}]}}\n",
             contenders[1].target_name, race(contenders, false), race(contenders, true), contenders[0].heap,
             contenders[1].heap);
}

}  // namespace
}  // namespace weft::bench

int main(int argc, char** argv) {
  return weft::bench::run_program(argc, argv, 5, "best|avx2 OLD_LIBRARY.so OLD.weft LIBRARY.so FILE.weft",
                                  weft::bench::run);
}
