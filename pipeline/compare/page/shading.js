// Each shader is a function (texel's index in its tile, x, y) that gives its colour as 0xAABBGGRR.
const opaque = (r, g, b) => 0xff000000 | b << 16 | g << 8 | r;
const UNIT = Float32Array.from(table(256, (i) => i / 255));
const FROM_SRGB = UNIT.map((v) => (v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4));

// Linear light from 0 to 4, with a soft shoulder so that highlights keep their detail.
const TONE_STEPS = 4096;
const TONES = Uint8Array.from(table(4 * TONE_STEPS, (i) => {
  const light = i / TONE_STEPS;
  const v = light < 0.6 ? light : 1 - 0.4 * Math.exp((0.6 - light) / 0.4);
  return Math.round(255 * (v <= 0.0031308 ? 12.92 * v : 1.055 * v ** (1 / 2.4) - 0.055));
}));
const tone = (light) => TONES[Math.min(TONES.length - 1, light * TONE_STEPS | 0)];

const HEAT = [[0, 0, 0], [60, 20, 110], [190, 50, 90], [250, 150, 30], [255, 255, 210]];

const HEAT_COLORS = Int32Array.from(table(257, (i) => {
  const place = i / 256 * (HEAT.length - 1);
  const low = Math.min(Math.floor(place), HEAT.length - 2);
  return opaque(...HEAT[low].map((from, c) => Math.round(from + (HEAT[low + 1][c] - from) * (place - low))));
}));

// The largest error of any of the channels. `range` is the one that gets the hottest colour.
function errorShader(source, decoded, channels, range) {
  const wanted = channels.map(({index}) => source[index]);
  const got = channels.map(({index}) => decoded[index]);
  return (i) => {
    let worst = 0;
    for (let c = 0; c < got.length; c++) worst = Math.max(worst, Math.abs(wanted[c][i] - got[c][i]));
    return HEAT_COLORS[Math.min(256, 256 * worst / range | 0)];
  };
}

function overChecks(color, alpha, x, y) {
  if (alpha === 255) return color;
  const check = (x ^ y) & 8 ? 44 : 30;
  const mix = (shift) => check + ((color >> shift & 255) - check) * alpha / 255 | 0;
  return opaque(mix(0), mix(8), mix(16));
}

function mapShader(planes, map) {
  const own = map.channels.map(({index}) => planes[index]);
  const alpha = own.length % 2 === 0 && map.channels.at(-1).role === "opacity" ? own.pop() : null;
  const [r, g, b] = own.length === 1 ? [own[0], own[0], own[0]] : own;
  return (i, x, y) => overChecks(opaque(r[i], g[i], b ? b[i] : 0), alpha ? alpha[i] : 255, x, y);
}

// The first map that has the role, with those channels' planes.
function findRole(planes, role) {
  const map = report.maps.find(({channels}) => channels.some((channel) => channel.role === role));
  if (!map) return null;
  const channels = map.channels.filter((channel) => channel.role === role);
  const own = channels.map(({index}) => planes[index]);
  return {map, own, r: own[0], g: own[1] ?? own[0], b: own[2] ?? own[0], values: channels[0].srgb ? FROM_SRGB : UNIT};
}

// Metal and roughness with a GGX highlight, seen from straight above. `light` is in texels.
function litShader(planes, light) {
  const [color, normal, rough, gloss, metal, occlusion, emissive, opacity] =
    ["color", "normal", "roughness", "gloss", "metalness", "occlusion", "emissive", "opacity"]
      .map((role) => findRole(planes, role));
  const down = normal?.map.green_down ? 1 : -1;
  const cutoff = opacity ? 255 * opacity.map.cutoff : 0;
  return (i, x, y) => {
    let nx = 0, ny = 0, nz = 1;
    if (normal) {
      nx = 2 * UNIT[normal.r[i]] - 1;
      ny = down * (2 * UNIT[normal.g[i]] - 1);
      nz = normal.own.length > 2 ? 2 * UNIT[normal.b[i]] - 1 : Math.sqrt(Math.max(0, 1 - nx * nx - ny * ny));
    }
    const perNormal = 1 / Math.sqrt(nx * nx + ny * ny + nz * nz + 1e-9);
    const lx = light.x - x, ly = light.y - y;
    const perLight = 1 / Math.sqrt(lx * lx + ly * ly + light.z * light.z);
    const above = light.z * perLight;
    const facing = Math.max(0, (nx * lx + ny * ly + nz * light.z) * perNormal * perLight);
    const seen = Math.max(0.05, nz * perNormal);
    const halfway = Math.min(1, (facing + seen) / Math.sqrt(2 + 2 * above));

    const roughness = rough ? UNIT[rough.r[i]] : gloss ? 1 - UNIT[gloss.r[i]] : 0.6;
    const alpha = Math.max(0.02, roughness * roughness);
    const lobe = alpha / (halfway * halfway * (alpha * alpha - 1) + 1);
    const shine = lobe * lobe * 0.5 / (2 * facing * seen * (1 - alpha) + (facing + seen) * alpha);

    const metalness = metal ? UNIT[metal.r[i]] : 0;
    const direct = 1.35 * facing * above;
    const tinted = 0.16 * (occlusion ? UNIT[occlusion.r[i]] : 1) + direct * (1 - metalness + 0.5 * metalness * shine);
    const white = 0.04 * (1 - metalness) * direct * shine;
    const shaded = opaque(
      tone((color ? color.values[color.r[i]] : 0.4) * tinted + white + (emissive ? emissive.values[emissive.r[i]] : 0)),
      tone((color ? color.values[color.g[i]] : 0.4) * tinted + white + (emissive ? emissive.values[emissive.g[i]] : 0)),
      tone((color ? color.values[color.b[i]] : 0.4) * tinted + white + (emissive ? emissive.values[emissive.b[i]] : 0)));
    if (!opacity) return shaded;
    return overChecks(shaded, cutoff < 0 ? opacity.r[i] : opacity.r[i] >= cutoff ? 255 : 0, x, y);
  };
}
