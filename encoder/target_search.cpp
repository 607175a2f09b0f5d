#include "encoder/target_search.h"

#include <fmt/core.h>

#include <cmath>

namespace weft::encoder {
namespace {

// Typical of real materials, and replaced by what the runs show.
constexpr double kTrialShortfall = 1.4;
constexpr double kFirstBpp = 3.5;
// Two trials and two runs of these shares of the effort's epochs take under twice a plain run's time.
constexpr double kTrialShare = 0.2;
constexpr double kRunShare = 0.62;
constexpr int kFewestTrialEpochs = 10;
// A run that falls short costs a whole further one, so aim a little high.
constexpr double kSafetyDb = 0.08;
// Large shapes gain most from a longer run, so runs lie on a steeper slope than trials.
constexpr double kRunSteepness = 1.5;

// A trial predicts well enough over this distance.
constexpr double kTrustedDoublings = 0.5;
// Above about this, the rounding of activations limits a map, whatever the latents.
constexpr double kNetworkCeilingDb = 48;
// After two runs, another must promise to save this much.
constexpr double kWorthAnotherRun = 0.12;
// Format 2 nearly always has a slightly smaller file to try. It takes up to three runs to come this near.
constexpr double kWorthAFinerRun = 0.04;

// What one run showed: its size, and by how many dB it cleared its tightest target.
struct Observation {
  double doublings = 0;
  double margin = 0;
};

class Search {
 public:
  Search(Job& job, std::optional<double> psnr, double least_bpp)
      : job_(job), psnr_(psnr), least_bpp_(least_bpp) {}

  Fit run() {
    for (;;) {
      list_choices();
      if (std::optional<Fit> found = search()) return std::move(*found);
    }
  }

 private:
  void list_choices() {
    fixed_bytes_ = job_.fixed_bytes();
    choices_ = job_.menu().choices();
    const auto over = [&](const ShapeCandidate& choice, double bpp) {
      return choice.bytes > fixed_bytes_ + job_.bytes_at(bpp);
    };
    while (choices_.size() > 1 && over(choices_.back(), kMaxBpp) &&
           over(choices_.back(), 2 * job_.bpp_of(choices_[0].bytes - fixed_bytes_))) {
      choices_.pop_back();
    }
    while (choices_.size() > 1 && !over(choices_[1], least_bpp_)) choices_.erase(choices_.begin());
    slope_ = kDbPerDoubling;
  }

  // Rounded, so that a logarithm's last bit decides nothing.
  static double rounded(double value) { return std::round(value * 1e4) / 1e4; }
  [[nodiscard]] double doublings(size_t choice) const {
    return rounded(std::log2(static_cast<double>(choices_[choice].bytes - fixed_bytes_)));
  }

  // Leaves out the map `except`.
  [[nodiscard]] double margin(const MipQuality& quality, size_t except = SIZE_MAX) const {
    double least = psnr_ ? quality.psnr - *psnr_ : 100;
    for (size_t m = 0; m < quality.map_psnr.size(); ++m) {
      const std::optional<float> floor = job_.material.maps[m].min_psnr;
      if (floor && m != except) least = std::min(least, quality.map_psnr[m] - *floor);
    }
    return std::floor(least * 1e4) / 1e4;
  }

  // The smallest choice that is expected to clear the targets by `extra` dB.
  [[nodiscard]] size_t predict(const Observation& seen, double extra) const {
    size_t choice = 0;
    while (choice + 1 < choices_.size() && choices_[choice].shape != nullptr &&
           seen.margin + slope_ * (doublings(choice) - seen.doublings) < extra) {
      ++choice;
    }
    return choice;
  }

  void learn_slope(const Observation& a, const Observation& b) {
    if (std::abs(a.doublings - b.doublings) < 0.2) return;
    slope_ = std::clamp((a.margin - b.margin) / (a.doublings - b.doublings), 1.5, 6.0);
  }

  // Keeps a map plain if the network would need more bytes than that for its floor.
  bool sets_a_map_aside(size_t choice, const MipQuality& quality, double shortfall) {
    const auto bytes_for = [&](double cleared) {
      return std::exp2(doublings(choice) - (cleared + shortfall) / slope_);
    };
    for (size_t m = 0; m < quality.map_psnr.size(); ++m) {
      const std::optional<float> floor = job_.material.maps[m].min_psnr;
      const double cleared = floor ? quality.map_psnr[m] - *floor : 0;
      if (!floor || cleared + shortfall >= 0 || job_.plain_cost(m) == 0) continue;
      const double others = std::max(bytes_for(margin(quality, m)), std::exp2(doublings(0)));
      const double limit = std::min(std::exp2(doublings(choices_.size() - 1)),
                                    others + static_cast<double>(job_.plain_cost(m)));
      // A noisy map gains more from each doubling than from the last, so a far smaller run says little.
      const bool last_network = choice + 1 == choices_.size() || choices_[choice + 1].shape == nullptr;
      const bool trusted = *floor > kNetworkCeilingDb || last_network ||
                           std::exp2(doublings(choice) + kTrustedDoublings) > limit;
      if (trusted && bytes_for(cleared) > limit) {
        job_.keep_plain(m);
        return true;
      }
    }
    return false;
  }

  Fit train(size_t choice, double share, std::string_view stage) {
    FitSettings settings = job_.options.fit;
    const int full = job_.epochs(choices_[choice]);
    settings.epochs = std::max(std::min(full, kFewestTrialEpochs), static_cast<int>(share * full));
    return job_.run(choices_[choice], settings,
                    fmt::format("{} at {:.2f} bpp", stage, job_.bpp_of(choices_[choice].bytes)));
  }

  [[nodiscard]] double least_saving(size_t choice, size_t runs) const {
    const bool tiled = choices_[choice].shape != nullptr && choices_[choice].shape->shape.tiled;
    if (tiled) return runs < 3 ? kWorthAFinerRun : kWorthAnotherRun;
    return runs < 2 ? 0 : kWorthAnotherRun;
  }

  // Nothing if a map was set aside, which changes the choices.
  std::optional<size_t> first_choice() {
    size_t choice = predict({std::log2(static_cast<double>(job_.bytes_at(kFirstBpp)) + 1), 0}, 0);
    // A fast run is no longer than a trial.
    if (job_.options.fit.effort == Effort::fast) return choice;
    std::optional<Observation> last;
    for (int trial = 0; trial < 2 && choices_.size() > 1 && choices_[choice].shape != nullptr; ++trial) {
      const MipQuality quality = train(choice, kTrialShare, "trying").quality;
      const Observation seen{doublings(choice), margin(quality) + kTrialShortfall};
      if (last) learn_slope(*last, seen);
      if (sets_a_map_aside(choice, quality, kTrialShortfall)) return std::nullopt;
      last = seen;
      choice = predict(seen, 0);
      if (std::abs(doublings(choice) - seen.doublings) < kTrustedDoublings) break;
    }
    return choice;
  }

  std::optional<Fit> search() {
    const std::optional<size_t> first = first_choice();
    if (!first) return std::nullopt;
    const bool fast = job_.options.fit.effort == Effort::fast;
    std::optional<Fit> passed;
    std::optional<Observation> last;
    size_t lowest = 0;                  // Below this, choices have fallen short,
    size_t smallest = choices_.size();  // and this one has passed.
    for (size_t choice = *first, runs = 1;; ++runs) {
      const bool largest = choice + 1 == choices_.size();
      Fit fit = train(choice, fast || largest ? 1 : kRunShare, "training");
      const Observation seen{doublings(choice), margin(fit.quality)};
      if (seen.margin >= 0) {
        passed = std::move(fit);
        smallest = choice;
        if (runs == 1 && !fast) slope_ *= kRunSteepness;
      } else {
        // One plain map is smaller than a file in which all are.
        const bool no_network_passed = !passed || choices_[smallest].shape == nullptr;
        if (no_network_passed && sets_a_map_aside(choice, fit.quality, 0)) return std::nullopt;
        if (!passed && largest) return fit;
        lowest = choice + 1;
      }
      if (last && choices_[choice].shape != nullptr) learn_slope(*last, seen);
      last = seen;
      // An exact file says nothing of how a network would do.
      choice = choices_[choice].shape == nullptr ? choice - std::min<size_t>(choice, 1)
                                                 : predict(seen, kSafetyDb * static_cast<double>(runs));
      choice = std::max(choice, lowest);
      if (passed && choice >= smallest) return passed;
      if (passed && doublings(smallest) - doublings(choice) < least_saving(choice, runs)) return passed;
    }
  }

  Job& job_;
  std::optional<double> psnr_;
  double least_bpp_;
  std::vector<ShapeCandidate> choices_;
  size_t fixed_bytes_ = 0;
  double slope_ = kDbPerDoubling;
};

}  // namespace

Fit search_for_targets(Job& job, std::optional<double> psnr, double least_bpp) {
  return Search(job, psnr, least_bpp).run();
}

}  // namespace weft::encoder
