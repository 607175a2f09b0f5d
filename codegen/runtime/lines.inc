// Every BCn block is made of lines: two endpoints, and for each texel a level between them.
// $staged(block, i) gives a block's texel, from 0 to 255.

#define $NO_PARITY 0u
#define $SHARED_PARITY 1u  // The lowest bits of both endpoints' channels are one bit,
#define $EACH_PARITY 2u    // or one for each endpoint,
#define $SET_PARITY 3u     // or are all 1.

// What a line must cover, and what its format allows it.
struct $Palette {
  uint members;     // A bit for each texel.
  $Color channels;  // 1 or 0
  float top;        // The last level.
  float unit;       // A level's place on the line is a multiple of 1 / this.
  float codes;      // That an endpoint's channel can take, counting any parity bit.
  uint parity;
};

FN $Palette $palette(uint members, $Color channels, float top, float unit, float codes, uint parity) {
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
  $Color first;  // As codes.
  $Color last;
  uint low;   // Four bits for the level of each of texels 0 to 7,
  uint high;  // and of the rest.
  float error;
};

FN uint $level($Line fit, uint i) { return ((i < 8u ? fit.low : fit.high) >> (4u * (i & 7u))) & 15u; }

FN $Color $grey(float value) { return $Color(value, value, value, value); }

FN $Line $no_line() {
  $Line none;
  none.first = none.last = $grey(0.0f);
  none.low = none.high = 0u;
  none.error = 1e30f;
  return none;
}

FN $Color $only(uint channel) {
  return $Color(channel == 0u ? 1.0f : 0.0f, channel == 1u ? 1.0f : 0.0f, channel == 2u ? 1.0f : 0.0f, channel == 3u ? 1.0f : 0.0f);
}

FN float $member($Palette palette, uint i) { return float((palette.members >> i) & 1u); }

struct $Spread {
  $Color mean;
  $Color axis;  // Of length 1, or 0 if the texels are all alike.
  float count;
  float total;  // Squared distances from the mean,
  float along;  // and their part that lies along the axis.
};

FN $Spread $spread(uint block, $Palette palette) {
  $Color sum = $grey(0.0f);
  $Color r = sum, g = sum, b = sum, a = sum;
  $Spread spread;
  spread.count = 0.0f;
  NO_UNROLL for (uint i = 0u; i < 16u; ++i) {
    $Color x = $staged(block, i) * palette.channels * $member(palette, i);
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
  UNROLL for (int power = 0; power < 3; ++power) {
    $Color next = r * spread.axis.x + g * spread.axis.y + b * spread.axis.z + a * spread.axis.w;
    spread.along = SQRT(dot(next, next));
    spread.axis = next / max(spread.along, 0.01f);
  }
  return spread;
}

// About what a fit's error would be: all that is off the axis, and the rounding along it.
FN float $likely_error(uint block, $Palette palette) {
  $Spread spread = $spread(block, palette);
  return spread.total - spread.along + spread.along * 0.6f / (palette.top * palette.top);
}

// A code widens to 8 bits by repeating its top bits.
FN $Color $widened($Palette palette, $Color code) {
  return FLOOR(code * (256.0f / palette.codes * (1.0f + 1.0f / palette.codes))) * palette.channels;
}

FN $Color $nearest_code($Palette palette, $Color wanted, uint parity) {
  float stride = palette.parity == $NO_PARITY ? 1.0f : 2.0f;
  $Color steps = (wanted * ((palette.codes - 1.0f) / 255.0f) - float(parity)) / stride;
  return FLOOR(clamp(steps + 0.5f, 0.0f, palette.codes / stride - 1.0f)) * stride + float(parity);
}

FN float $weight($Palette palette, float level) { return FLOOR(level * palette.unit / palette.top + 0.5f) / palette.unit; }

// Over the members, where t is a texel's weight and x its colour less the mean.
struct $Moments {
  float t;
  float tt;
  $Color tx;
};

// The best endpoints for given weights. The second makes up for the rounding of the first.
FN $Line $solve_ends($Palette palette, $Spread spread, $Moments sums) {
  float middle = sums.t / max(spread.count, 1.0f);
  $Color wanted = spread.mean - sums.tx * (middle / max(sums.tt - sums.t * middle, 0.001f));
  float first_squares = spread.count - 2.0f * sums.t + sums.tt;
  float products = sums.t - sums.tt;
  $Line best = $no_line();
  uint most = palette.parity == $NO_PARITY ? 0u : 3u;
  uint stride = palette.parity == $SHARED_PARITY ? 3u : 1u;
  NO_UNROLL for (uint bits = palette.parity == $SET_PARITY ? 3u : 0u; bits <= most; bits += stride) {
    $Color first = $nearest_code(palette, wanted, bits & 1u);
    $Color a = $widened(palette, first) - spread.mean;
    $Color last = $nearest_code(palette, spread.mean + (sums.tx - a * products) / max(sums.tt, 0.001f), bits >> 1);
    $Color b = $widened(palette, last) - spread.mean;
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
FN $Line $fit_line(uint block, $Palette palette) {
  $Spread spread = $spread(block, palette);
  float least = 0.0f;
  float most = 0.0f;
  NO_UNROLL for (uint j = 0u; j < 16u; ++j) {
    float place = dot($staged(block, j) - spread.mean, spread.axis) * $member(palette, j);
    least = min(least, place);
    most = max(most, place);
  }
  $Color start = spread.mean + spread.axis * least;
  $Color span = spread.axis * (most - least);
  $Line fit = $no_line();
  $Line best = fit;
  NO_UNROLL for (int turn = 0; turn < 3; ++turn) {
    float squared = dot(span, span);
    $Moments sums;
    sums.t = sums.tt = 0.0f;
    sums.tx = $grey(0.0f);
    fit.error = 0.0f;
    NO_UNROLL for (uint i = 0u; i < 16u; ++i) {
      $Color x = $staged(block, i) * palette.channels;
      // A level between two endpoints comes nearer to a flat colour than an endpoint can.
      float level = squared < 0.01f ? 1.0f : FLOOR(clamp(dot(x - start, span) * palette.top / squared + 0.5f, 0.0f, palette.top));
      float t = $weight(palette, level) * $member(palette, i);
      $Color miss = FLOOR(start + span * t + 0.5f) - x;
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
