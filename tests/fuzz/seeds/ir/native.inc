native "#include \"other.h\"\n";
extern const int UNIT;
extern struct Vector = "vector<$N>";
extern void set(inout Vector v, int i) = "{0}[{1}] = 0" native "// $set";
[[overridable]] const int $N = 4;
#if UNIT == 1 || defined(OTHER)
int $own(const uchar* p) { return int(p[$N]); }
#elif $N > 2
int $own(const uchar* p) { return bool(p + 1) ? 1 : 0; }
#endif
[[kernel(32)]] [[resident(2)]] void $run(float* out, ulong n) {
  Vector v;
#if UNIT > 1
  set(v, $own((const uchar*)out));
#else
  for (out += n; true;) break;
#endif
}
