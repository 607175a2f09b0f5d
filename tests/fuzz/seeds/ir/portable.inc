// A comment about $SIDE.
const int $SIDE = 3;
const uint2 $PAIRS[2] = {uint2(1u, 0xf0u), uint2(7u)};
using $Real = half;
struct $Inner { int a, b; float2 v; };
[[binding(0)]] const buffer uint $inputs;
[[binding(1)]] buffer float $results;
[[binding(2)]] uniform uint $count;
shared uint $seen[2 * $SIDE];
static void $fill(uint x, out uint all[$SIDE]) {
  [[unroll]] for (int i = 0; i < $SIDE; i++) all[i] = x >> i;
}
[[kernel(64)]] void $run() {
  uint all[3];
  $fill(load4($inputs, 16u * global_id(0)).y, all);
  $Inner inner = $Inner(-1, dot4(all[0], $count, 2), float2(1.5e3f));
  inner.v *= max(inner.v, 0.0f);
  if (inner.a < 0 && !(all[1] == $PAIRS[1].x)) $seen[0] = 1u; else return;
  barrier();
  $results[local_index()] += inner.b > 0 ? float($Real(inner.v.x)) : sqrt(2.0f);
}
