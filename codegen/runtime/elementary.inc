// Elementary functions, from exp2, log2 and sqrt. Shading languages promise little of their own: their sine may be
// wrong in the fourth digit, their tanh may overflow, and some have no erf. Most polynomials here are Taylor series.

static float $infinity() { return as_float(0x7f800000u); }
static float $not_a_number() { return as_float(0x7fc00000u); }

// By its bits, since a compiler may assume that a float equals itself.
static bool $is_nan(float x) { return (as_uint(x) & 0x7fffffffu) > 0x7f800000u; }

static float $with_sign_of(float size, float x) { return as_float(as_uint(size) ^ (as_uint(x) & 0x80000000u)); }

static float $exp(float x) { return exp2(x * 1.44269504f); }

static float $expm1(float x) {
  float tail = 1.0f / 24.0f + x * (1.0f / 120.0f + x * (1.0f / 720.0f + x * (1.0f / 5040.0f)));
  return abs(x) < 0.3f ? x * (1.0f + x * (0.5f + x * (1.0f / 6.0f + x * tail))) : $exp(x) - 1.0f;
}

// atanh, for sizes up to 0.2.
static float $small_atanh(float x) {
  float s = x * x;
  return x * (1.0f + s * (1.0f / 3.0f + s * (0.2f + s * (1.0f / 7.0f + s * (1.0f / 9.0f)))));
}

// Near 1, a card's log2 has a small error but not a small relative one.
static float $log(float x) {
  if (x <= 0.0f) return x == 0.0f ? -$infinity() : $not_a_number();
  return abs(x - 1.0f) < 0.3f ? 2.0f * $small_atanh((x - 1.0f) / (x + 1.0f)) : log2(x) * 0.693147181f;
}

static float $log1p(float x) { return abs(x) < 0.3f ? 2.0f * $small_atanh(x / (x + 2.0f)) : $log(x + 1.0f); }

static float $pow(float x, float y) {
  if (y == 0.0f || x == 1.0f) return 1.0f;
  bool whole = floor(y) == y;
  if (x < 0.0f && !whole) return $not_a_number();
  float size = x == 0.0f ? (y > 0.0f ? 0.0f : $infinity()) : exp2(y * log2(abs(x)));
  return whole && floor(0.5f * y) != 0.5f * y ? $with_sign_of(size, x) : size;
}

// The sine of x plus so many right angles. A right angle is taken off in parts whose products are exact, for
// sizes up to 12,000. The clamps keep a compiler from adding the parts up first, and larger angles' sines within 1.
static float $turned_sine(float x, float right_angles) {
  float turns = round(x * 0.636619772f);
  float r = clamp(x - turns * 1.5703125f, -64.0f, 64.0f);
  r = clamp(r - turns * 4.83751297e-4f, -2.0f, 2.0f);
  r = clamp(r - turns * 7.54978995e-8f, -1.0f, 1.0f);
  float s = r * r;
  float sine = r + r * s * (-1.0f / 6.0f + s * (1.0f / 120.0f + s * (-1.0f / 5040.0f + s * (1.0f / 362880.0f))));
  float cosine = 1.0f + s * (-0.5f + s * (1.0f / 24.0f + s * (-1.0f / 720.0f + s * (1.0f / 40320.0f))));
  turns += right_angles;
  float quadrant = turns - 4.0f * floor(0.25f * turns);
  float size = quadrant == 0.0f || quadrant == 2.0f ? sine : cosine;
  return (as_uint(x) & 0x7fffffffu) >= 0x7f800000u ? $not_a_number() : (quadrant < 2.0f ? size : -size);
}

static float $sin(float x) { return $turned_sine(x, 0.0f); }
static float $cos(float x) { return $turned_sine(x, 1.0f); }
static float $tan(float x) { return $sin(x) / $cos(x); }

// The angle, from 0 to a right angle, of a direction with no negative component.
static float $angle(float across, float up) {
  float t = up > across ? across / up : up / across;
  bool past = t > 0.414213562f;
  t = past ? (t - 1.0f) / (t + 1.0f) : t;
  float s = t * t;
  float tail = 1.0f / 9.0f + s * (-1.0f / 11.0f + s * (1.0f / 13.0f - s * (1.0f / 15.0f)));
  float angle = (past ? 0.785398163f : 0.0f) + t + t * s * (-1.0f / 3.0f + s * (0.2f + s * (-1.0f / 7.0f + s * tail)));
  return up > across ? 1.57079633f - angle : angle;
}

static float $atan(float x) { return $with_sign_of($angle(1.0f, abs(x)), x); }

static float $asin(float x) {
  if (abs(x) > 1.0f) return $not_a_number();
  return $with_sign_of($angle(sqrt((1.0f - x) * (1.0f + x)), abs(x)), x);
}

static float $acos(float x) { return abs(x) > 1.0f ? $not_a_number() : 2.0f * $angle(sqrt(1.0f + x), sqrt(1.0f - x)); }

static float $cosh(float x) {
  float grown = exp2(abs(x) * 1.44269504f - 1.0f);
  return grown + 0.25f / grown;
}

static float $sinh(float x) {
  float grown = $expm1(abs(x));
  return $with_sign_of(abs(x) > 10.0f ? $cosh(x) : 0.5f * (grown + grown / (grown + 1.0f)), x);
}

static float $tanh(float x) {
  float shrunk = $expm1(-2.0f * abs(x));
  return $with_sign_of(abs(shrunk / (shrunk + 2.0f)), x);
}

static float $sigmoid(float x) {
  float shrunk = $exp(-abs(x));
  return (x < 0.0f ? shrunk : 1.0f) / (1.0f + shrunk);
}

static float $asinh(float x) {
  float a = abs(x);
  return $with_sign_of(a > 1e4f ? $log(a) + 0.693147181f : $log1p(a + a * a / (1.0f + sqrt(1.0f + a * a))), x);
}

static float $acosh(float x) {
  if (x < 1.0f) return $not_a_number();
  return x > 1e4f ? $log(x) + 0.693147181f : $log1p(x - 1.0f + sqrt((x - 1.0f) * (x + 1.0f)));
}

static float $atanh(float x) { return 0.5f * ($log1p(x) - $log1p(-x)); }

// Away from 0 it is formula 7.1.26 of Abramowitz and Stegun, which is within 1.5e-7.
static float $erf(float x) {
  float s = x * x;
  float series = 1.0f + s * (-1.0f / 3.0f + s * (0.1f + s * (-1.0f / 42.0f + s * (1.0f / 216.0f - s * (1.0f / 1320.0f)))));
  float t = 1.0f / (1.0f + 0.3275911f * abs(x));
  float rest = t * (0.254829592f + t * (-0.284496736f + t * (1.421413741f + t * (-1.453152027f + t * 1.061405429f))));
  return s < 0.25f ? 1.12837917f * x * series : $with_sign_of(1.0f - rest * $exp(-s), x);
}
