// Every BCn block is made of lines: two endpoints, and for each texel a level between them.
// $staged(block, i) gives a block's texel, from 0 to 255.

const uint $NO_PARITY = 0u;
const uint $SHARED_PARITY = 1u;  // The lowest bits of both endpoints' channels are one bit,
const uint $EACH_PARITY = 2u;    // or one for each endpoint,
const uint $SET_PARITY = 3u;     // or are all 1.

// What a line must cover, and what its format allows it.
struct $Palette {
  uint members;     // A bit for each texel.
  float4 channels;  // 1 or 0
  float top;        // The last level.
  float unit;       // A level's place on the line is a multiple of 1 / this.
  float codes;      // That an endpoint's channel can take, counting any parity bit.
  uint parity;
};

$Palette $palette(uint members, float4 channels, float top, float unit, float codes, uint parity) {
  $Palette palette;
  palette.members = members;
  palette.channels = channels;
  palette.top = top;
  palette.unit = unit;
  palette.codes = codes;
  palette.parity = parity;
  return palette;
}

struct $Line {
  float4 first;  // As codes.
  float4 last;
  uint low;   // Four bits for the level of each of texels 0 to 7,
  uint high;  // and of the rest.
  float error;
};

uint $level($Line fit, uint i) { return ((i < 8u ? fit.low : fit.high) >> (4u * (i & 7u))) & 15u; }

$Line $no_line() {
  $Line none;
  none.first = float4(0.0f);
  none.last = float4(0.0f);
  none.low = 0u;
  none.high = 0u;
  none.error = 1e30f;
  return none;
}

float4 $only(uint channel) {
  return float4(channel == 0u ? 1.0f : 0.0f, channel == 1u ? 1.0f : 0.0f, channel == 2u ? 1.0f : 0.0f, channel == 3u ? 1.0f : 0.0f);
}

float $member($Palette palette, uint i) { return float((palette.members >> i) & 1u); }

struct $Spread {
  float4 mean;
  float4 axis;  // Of length 1, or 0 if the texels are all alike.
  float count;
  float total;  // Squared distances from the mean,
  float along;  // and their part that lies along the axis.
};

$Spread $spread(uint block, $Palette palette) {
  float4 sum = float4(0.0f);
  float4 r = sum, g = sum, b = sum, a = sum;
  $Spread spread;
  spread.count = 0.0f;
  [[loop]] for (uint i = 0u; i < 16u; ++i) {
    float4 x = $staged(block, i) * palette.channels * $member(palette, i);
    spread.count += $member(palette, i);
    sum += x;
    r += x * x.x;
    g += x * x.y;
    b += x * x.z;
    a += x * x.w;
  }
  spread.mean = sum / max(spread.count, 1.0f);
  r -= sum * spread.mean.x;
  g -= sum * spread.mean.y;
  b -= sum * spread.mean.z;
  a -= sum * spread.mean.w;
  spread.total = r.x + g.y + b.z + a.w;
  // The power method, from the row of the covariance that varies most.
  float widest = max(max(r.x, g.y), max(b.z, a.w));
  spread.axis = $only(r.x == widest ? 0u : (g.y == widest ? 1u : (b.z == widest ? 2u : 3u)));
  [[unroll]] for (int power = 0; power < 3; ++power) {
    float4 next = r * spread.axis.x + g * spread.axis.y + b * spread.axis.z + a * spread.axis.w;
    spread.along = sqrt(dot(next, next));
    spread.axis = next / max(spread.along, 0.01f);
  }
  return spread;
}

// About what a fit's error would be: all that is off the axis, and the rounding along it.
float $likely_error(uint block, $Palette palette) {
  $Spread spread = $spread(block, palette);
  return spread.total - spread.along + spread.along * 0.6f / (palette.top * palette.top);
}

// A code widens to 8 bits by repeating its top bits.
float4 $widened($Palette palette, float4 code) {
  return floor(code * (256.0f / palette.codes * (1.0f + 1.0f / palette.codes))) * palette.channels;
}

float4 $nearest_code($Palette palette, float4 wanted, uint parity) {
  float stride = palette.parity == $NO_PARITY ? 1.0f : 2.0f;
  float4 steps = (wanted * ((palette.codes - 1.0f) / 255.0f) - float(parity)) / stride;
  return floor(clamp(steps + 0.5f, 0.0f, palette.codes / stride - 1.0f)) * stride + float(parity);
}

float $weight($Palette palette, float level) { return floor(level * palette.unit / palette.top + 0.5f) / palette.unit; }

// Over the members, where t is a texel's weight and x its colour less the mean.
struct $Moments {
  float t;
  float tt;
  float4 tx;
};

// The best endpoints for given weights. The second makes up for the rounding of the first.
$Line $solve_ends($Palette palette, $Spread spread, $Moments sums) {
  float middle = sums.t / max(spread.count, 1.0f);
  float4 wanted = spread.mean - sums.tx * (middle / max(sums.tt - sums.t * middle, 0.001f));
  float first_squares = spread.count - 2.0f * sums.t + sums.tt;
  float products = sums.t - sums.tt;
  $Line best = $no_line();
  uint most = palette.parity == $NO_PARITY ? 0u : 3u;
  uint stride = palette.parity == $SHARED_PARITY ? 3u : 1u;
  [[loop]] for (uint bits = palette.parity == $SET_PARITY ? 3u : 0u; bits <= most; bits += stride) {
    float4 first = $nearest_code(palette, wanted, bits & 1u);
    float4 a = $widened(palette, first) - spread.mean;
    float4 last = $nearest_code(palette, spread.mean + (sums.tx - a * products) / max(sums.tt, 0.001f), bits >> 1);
    float4 b = $widened(palette, last) - spread.mean;
    float cost = dot(a, a * first_squares + 2.0f * (b * products + sums.tx)) + dot(b, b * sums.tt - 2.0f * sums.tx);
    if (cost < best.error) {
      best.first = first;
      best.last = last;
      best.error = cost;
    }
  }
  return best;
}

// Starts from the texels' extent along their axis, then chooses levels and endpoints in turn.
$Line $fit_line(uint block, $Palette palette) {
  $Spread spread = $spread(block, palette);
  float least = 0.0f;
  float most = 0.0f;
  [[loop]] for (uint j = 0u; j < 16u; ++j) {
    float place = dot($staged(block, j) - spread.mean, spread.axis) * $member(palette, j);
    least = min(least, place);
    most = max(most, place);
  }
  float4 start = spread.mean + spread.axis * least;
  float4 span = spread.axis * (most - least);
  $Line fit = $no_line();
  $Line best = fit;
  [[loop]] for (int turn = 0; turn < 3; ++turn) {
    float squared = dot(span, span);
    $Moments sums = $Moments(0.0f, 0.0f, float4(0.0f));
    fit.error = 0.0f;
    [[loop]] for (uint i = 0u; i < 16u; ++i) {
      float4 x = $staged(block, i) * palette.channels;
      // A level between two endpoints comes nearer to a flat colour than an endpoint can.
      float level = squared < 0.01f ? 1.0f : floor(clamp(dot(x - start, span) * palette.top / squared + 0.5f, 0.0f, palette.top));
      float t = $weight(palette, level) * $member(palette, i);
      float4 miss = floor(start + span * t + 0.5f) - x;
      fit.error += dot(miss, miss) * $member(palette, i);
      fit.low = (fit.low >> 4) | (fit.high << 28);
      fit.high = (fit.high >> 4) | (uint(level) << 28);
      sums.t += t;
      sums.tt += t * t;
      sums.tx += (x - spread.mean) * t;
    }
    if (turn > 0 && fit.error < best.error) best = fit;
    fit = $solve_ends(palette, spread, sums);
    start = $widened(palette, fit.first);
    span = $widened(palette, fit.last) - start;
  }
  return best;
}
