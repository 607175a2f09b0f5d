// Shifts 1 to 31 bits in from the top, so a block is in place once all of its 128 bits are in.
uint4 $put(uint4 bits, uint value, uint count) {
  uint rest = 32u - count;
  return uint4((bits.x >> count) | (bits.y << rest), (bits.y >> count) | (bits.z << rest),
               (bits.z >> count) | (bits.w << rest), (bits.w >> count) | (value << rest));
}

uint $code_in(float4 codes, uint channel) { return uint(dot(codes, $only(channel))); }

// Adds the 64 bits of one channel. BC5 is two of these.
uint4 $put_bc4(uint4 bits, uint block, uint channel) {
  // The second mode has six levels, and 0 and 255 for the texels that are near those.
  uint black = 0u;
  uint white = 0u;
  float fixed_error = 0.0f;
  [[loop]] for (uint j = 0u; j < 16u; ++j) {
    float x = dot($staged(block, j), $only(channel));
    float miss = min(x, 255.0f - x);
    black |= x < 5.0f ? 1u << j : 0u;
    white |= x > 250.0f ? 1u << j : 0u;
    fixed_error += miss < 5.0f ? miss * miss : 0.0f;
  }
  $Line best = $no_line();
  bool six = false;
  [[loop]] for (int mode = 0; mode < ((black | white) != 0u ? 2 : 1); ++mode) {
    float steps = mode == 0 ? 7.0f : 5.0f;
    $Line fit = $fit_line(block, $palette(mode == 0 ? 0xffffu : ~(black | white), $only(channel), steps, steps, 256.0f, $NO_PARITY));
    fit.error += mode == 0 ? 0.0f : fixed_error;
    if (fit.error < best.error) {
      best = fit;
      six = mode == 1;
    }
  }
  // The endpoints' order tells the modes apart. Equal ones mean the second, where index 0 is right too.
  uint first = $code_in(best.first, channel);
  uint last = $code_in(best.last, channel);
  bool turned = six ? first > last : first < last;
  uint top = six ? 5u : 7u;
  bits = $put(bits, turned ? last | (first << 8) : first | (last << 8), 16u);
  [[loop]] for (uint i = 0u; i < 16u; ++i) {
    uint level = turned ? top - $level(best, i) : $level(best, i);
    uint index = level == 0u || first == last ? 0u : (level == top ? 1u : level + 1u);
    if (six && (((black | white) >> i) & 1u) != 0u) index = 6u + ((white >> i) & 1u);
    bits = $put(bits, index, 3u);
  }
  return bits;
}

// BC7's six straight cuts and two slanted ones: the number, then a bit for each texel of the second subset.
// In all of them, that subset's anchor is texel 15.
const uint $CUTS[8] = {0x0ccccu, 0x18888u, 0x2eeeeu, 0x3ecc8u, 0xafe80u, 0xdff00u, 0xefff0u, 0xff000u};

// Mode 6 has one line. Modes 1 and 7 have one for each side of a cut, and mode 5 one for a channel that it
// sets apart. `variant` is the cut, or the channel.
$Palette $bc7_palette(uint mode, uint variant, uint part, bool opaque) {
  float4 rgb = float4(1.0f, 1.0f, 1.0f, 0.0f);
  // An alpha of 255 needs its lowest bit.
  $Palette palette = $palette(0xffffu, opaque ? rgb : float4(1.0f), 15.0f, 64.0f, 256.0f, opaque ? $SET_PARITY : $EACH_PARITY);
  uint side = part == 0u ? ~$CUTS[variant] : $CUTS[variant];
  if (mode == 1u) palette = $palette(side, rgb, 7.0f, 64.0f, 128.0f, $SHARED_PARITY);
  if (mode == 7u) palette = $palette(side, float4(1.0f), 3.0f, 64.0f, 64.0f, $EACH_PARITY);
  if (mode == 5u) {
    palette = $palette(0xffffu, part == 0u ? 1.0f - $only(variant) : $only(variant), 3.0f, 64.0f, part == 0u ? 128.0f : 256.0f, $NO_PARITY);
  }
  return palette;
}

// The top bit of an anchor's level is not stored, so a line in which it is set turns round.
$Line $anchored($Line fit, uint anchor, uint level_bits) {
  $Line turned = fit;
  if (($level(fit, anchor) >> (level_bits - 1u)) != 0u) {
    uint flip = ((1u << level_bits) - 1u) * 0x11111111u;
    turned.first = fit.last;
    turned.last = fit.first;
    turned.low ^= flip;
    turned.high ^= flip;
  }
  return turned;
}

uint4 $put_ends(uint4 bits, $Line fit, uint channel, uint dropped, uint count) {
  return $put(bits, ($code_in(fit.first, channel) >> dropped) | ($code_in(fit.last, channel) >> dropped << count), 2u * count);
}

uint4 $pack_mode5(uint apart, $Line three, $Line one) {
  three = $anchored(three, 0u, 2u);
  one = $anchored(one, 0u, 2u);
  uint4 bits = $put(uint4(0u, 0u, 0u, 0u), 32u | (((apart + 1u) & 3u) << 6), 8u);
  [[loop]] for (uint c = 0u; c < 3u; ++c) bits = $put_ends(bits, three, c == apart ? 3u : c, 0u, 7u);
  bits = $put_ends(bits, one, apart, 0u, 8u);
  [[loop]] for (uint i = 0u; i < 32u; ++i) {
    bits = $put(bits, i < 16u ? $level(three, i) : $level(one, i - 16u), (i & 15u) == 0u ? 1u : 2u);
  }
  return bits;
}

uint4 $pack_subsets(uint mode, uint cut, $Line first, $Line second) {
  bool two = mode != 6u;
  uint level_bits = mode == 6u ? 4u : (mode == 1u ? 3u : 2u);
  uint end_bits = level_bits + 3u;
  first = $anchored(first, 0u, level_bits);
  second = $anchored(second, 15u, level_bits);
  uint4 bits = $put(uint4(0u, 0u, 0u, 0u), 1u << mode, mode + 1u);
  if (two) bits = $put(bits, cut >> 16, 6u);
  [[loop]] for (uint c = 0u; c < (mode == 1u ? 3u : 4u); ++c) {
    bits = $put_ends(bits, first, c, 1u, end_bits);
    if (two) bits = $put_ends(bits, second, c, 1u, end_bits);
  }
  uint parity_bits = mode == 1u ? 1u : 2u;
  bits = $put(bits, (uint(first.first.x) & 1u) | (uint(first.last.x) << 1), parity_bits);
  if (two) bits = $put(bits, (uint(second.first.x) & 1u) | (uint(second.last.x) << 1), parity_bits);
  [[loop]] for (uint i = 0u; i < 16u; ++i) {
    uint level = two && ((cut >> i) & 1u) != 0u ? $level(second, i) : $level(first, i);
    bits = $put(bits, level, i == 0u || (two && i == 15u) ? level_bits - 1u : level_bits);
  }
  return bits;
}

// Tries mode 6, mode 5, and mode 1 or else 7. An opaque block stays exactly opaque.
uint4 $encode_bc7(uint block) {
  bool opaque = true;
  [[loop]] for (uint i = 0u; i < 16u; ++i) opaque = opaque && $staged(block, i).w == 255.0f;
  $Line best_first = $no_line();
  $Line best_second = best_first;
  uint best_mode = 6u;
  uint best_variant = 0u;
  float best_error = 1e30f;
  [[loop]] for (int attempt = 0; attempt < 3 && best_error > 0.0f; ++attempt) {
    uint mode = attempt == 0 ? 6u : (attempt == 1 ? 5u : (opaque ? 1u : 7u));
    uint variant = 0u;
    float least = 1e30f;
    [[loop]] for (uint tried = 0u; tried < 4u * uint(attempt); ++tried) {
      float likely = 0.0f;
      [[loop]] for (uint side = 0u; side < 2u; ++side) likely += $likely_error(block, $bc7_palette(mode, tried, side, opaque));
      variant = likely < least ? tried : variant;
      least = min(likely, least);
    }
    // In a loop, so that the fit is inlined once.
    $Line first = best_first;
    $Line second = best_first;
    float error = 0.0f;
    [[loop]] for (uint part = 0u; part < (mode == 6u ? 1u : 2u); ++part) {
      second = $fit_line(block, $bc7_palette(mode, variant, part, opaque));
      if (part == 0u) first = second;
      error += second.error;
    }
    if (error < best_error) {
      best_first = first;
      best_second = second;
      best_mode = mode;
      best_variant = variant;
      best_error = error;
    }
  }
  if (best_mode == 5u) return $pack_mode5(best_variant, best_first, best_second);
  if (opaque) {
    best_first.first.w = 255.0f;
    best_first.last.w = 255.0f;
  }
  return $pack_subsets(best_mode, $CUTS[best_variant], best_first, best_second);
}
