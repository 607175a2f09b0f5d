// The headline: Weft against each other codec, at the chosen mip.
function qualityVerdict(psnr, other) {
  if (isExact(psnr) || isExact(other)) return psnr === other ? "both exact" : `${decibels(psnr)} against ${decibels(other)}`;
  const lead = psnr - other;
  return Math.abs(lead) < 0.05 ? "the same quality" : `${Math.abs(lead).toFixed(1)} dB ${lead > 0 ? "better" : "worse"}`;
}

function sizeVerdict(bytes, other, what) {
  if (other === 0) return `${bytesText(bytes)} of ${what}`;
  const share = bytes / other;
  return share < 2 ? `${Math.max(1, Math.round(100 * share))}% of the ${what}` : `${Number(share.toPrecision(2))} times the ${what}`;
}

function showVerdicts({mip}) {
  const [weft, loaded, bc7] = ["weft", "weft-to-bcn", "bc7"].map(rowOf);
  const card = (color, subject, row, other, size) =>
    element("div", {style: tint(layerOf(color))}, element("span", {class: "hint"}, subject),
            element("b", {}, `${size}, `, element("span", {class: "whole"}, qualityVerdict(row.mips[mip].psnr, other.mips[mip].psnr))));
  const rivals = report.rows.filter((row) => row !== weft && row !== loaded);
  $("verdict-subject").replaceChildren(
    dot(layerOf(weft)), element("b", {}, weft.label), ` has ${decibels(weft.mips[mip].psnr).replace("exact", "no error")} in ` +
    `${bytesText(weft.mips[mip].gpu_bytes)} of GPU memory at `, element("b", {}, `mip ${mip}`), ", over all maps");
  $("verdicts").replaceChildren(
    ...rivals.map((row) =>
      card(row, `against ${row.label}`, weft, row, sizeVerdict(weft.mips[mip].gpu_bytes, row.mips[mip].gpu_bytes, "memory"))),
    card(loaded, `${loaded.label}, against ${bc7.label}`, loaded, bc7, sizeVerdict(loaded.zstd_bytes, bc7.zstd_bytes, "download")));
}
