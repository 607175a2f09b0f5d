// The fragment layouts here follow the vendors' descriptions, in their terms, and use nothing of gpu/warp.h.
//
// NVIDIA: "Parallel Thread Execution ISA", the sections "Matrix Fragments for mma.m8n8k16", "mma.m16n8k8",
// "mma.m16n8k16 with floating point type", "mma.m16n8k16 with integer type" and "mma.m16n8k32",
// and "Warp-level matrix load instruction: ldmatrix".
// AMD: the "matrix element to register mapping" of AMD's Matrix Instruction Calculator. gfx9's is from the
// calculator itself. RDNA 3's and RDNA 4's are from published copies of its tables for instructions with
// operands of these sizes. MIOpen's "MI200 MFMA behavior specifics" tells of the flushed subnormals.
#include "tests/emulator/matrix_unit.h"

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <vector>

#include "gpu/source.h"

namespace weft::emulator {
namespace {

using gpu::MatrixUnit;

constexpr int kMostK = 32, kMostSide = 16;

// An element's place: a lane, and an index in that lane's fragment, counted in elements from the low end.
struct Place {
  int lane, element;
};

struct Instruction {
  MatrixUnit unit;
  bool halves;
  int m, n, k, lanes;
  Place a[kMostSide][kMostK] = {}, b[kMostK][kMostSide] = {}, c[kMostSide][kMostSide] = {};

  [[nodiscard]] bool repeats_operands() const { return unit == MatrixUnit::kGfx11; }
  [[nodiscard]] int a_words() const {
    return m * k * (repeats_operands() ? 2 : 1) / lanes / (halves ? 2 : 4);
  }
};

// PTX gives the row and column of each lane's element i.
Instruction nvidia(MatrixUnit unit, bool halves, int m, int k) {
  Instruction mma{unit, halves, m, 8, k, 32};
  for (int lane = 0; lane < 32; ++lane) {
    const int group = lane >> 2, in_group = lane % 4;
    for (int i = 0; i < m * k / 32; ++i) {
      if (halves) {
        const bool upper = i < 2 || (4 <= i && i < 6);
        mma.a[upper ? group : group + 8][in_group * 2 + (i & 1) + (i >= 4 ? 8 : 0)] = {lane, i};
      } else {
        const bool upper = i < 4 || (8 <= i && i < 12);
        mma.a[upper ? group : group + 8][in_group * 4 + (i & 3) + (i >= 8 ? 16 : 0)] = {lane, i};
      }
    }
    for (int i = 0; i < 8 * k / 32; ++i) {
      const int row =
          halves ? in_group * 2 + (i & 1) + (i >= 2 ? 8 : 0) : in_group * 4 + (i & 3) + (i >= 4 ? 16 : 0);
      mma.b[row][group] = {lane, i};
    }
    for (int i = 0; i < m * 8 / 32; ++i) mma.c[i < 2 ? group : group + 8][in_group * 2 + (i & 1)] = {lane, i};
  }
  return mma;
}

// AMD gives the lane and register of each A[i][k], where B[k][j] is alike with j for i, and of each C[i][j].
Instruction amd(MatrixUnit unit, bool halves, int depth, int lanes, Place (*operand)(int i, int k),
                Place (*sum)(int i, int j)) {
  Instruction mma{unit, halves, 16, 16, depth, lanes};
  for (int i = 0; i < 16; ++i) {
    for (int k = 0; k < depth; ++k) mma.a[i][k] = mma.b[k][i] = operand(i, k);
    for (int j = 0; j < 16; ++j) mma.c[i][j] = sum(i, j);
  }
  return mma;
}

std::vector<Instruction> all_instructions() {
  const auto four_k_a_lane = [](int i, int k) { return Place{16 * (k / 4) + i, k % 4}; };
  const auto eight_k_a_lane = [](int i, int k) { return Place{16 * (k / 8) + i, k % 8}; };
  const auto rdna3_operand = [](int i, int k) { return Place{i, k}; };
  const auto rdna4_halves = [](int i, int k) { return Place{16 * (k / 4 % 2) + i, 4 * (k / 8) + k % 4}; };
  const auto cdna_sum = [](int i, int j) { return Place{16 * (i / 4) + j, i % 4}; };
  const auto rdna3_sum = [](int i, int j) { return Place{16 * i % 32 + j, 16 * i / 32}; };
  const auto rdna4_sum = [](int i, int j) { return Place{16 * (i / 8) + j, i % 8}; };
  return {nvidia(MatrixUnit::kSm75, false, 8, 16),
          nvidia(MatrixUnit::kSm75, true, 16, 8),
          nvidia(MatrixUnit::kSm80, false, 16, 16),
          nvidia(MatrixUnit::kSm80, false, 16, 32),
          nvidia(MatrixUnit::kSm80, true, 16, 16),
          amd(MatrixUnit::kGfx90a, false, 16, 64, four_k_a_lane, cdna_sum),
          amd(MatrixUnit::kGfx90a, true, 16, 64, four_k_a_lane, cdna_sum),
          amd(MatrixUnit::kGfx942, false, 32, 64, eight_k_a_lane, cdna_sum),
          amd(MatrixUnit::kGfx942, true, 16, 64, four_k_a_lane, cdna_sum),
          amd(MatrixUnit::kGfx11, false, 16, 32, rdna3_operand, rdna3_sum),
          amd(MatrixUnit::kGfx11, true, 16, 32, rdna3_operand, rdna3_sum),
          amd(MatrixUnit::kGfx12, false, 16, 32, eight_k_a_lane, rdna4_sum),
          amd(MatrixUnit::kGfx12, true, 16, 32, rdna4_halves, rdna4_sum)};
}

const Instruction* find_instruction(const Collective& asked, int lanes) {
  static const std::vector<Instruction> instructions = all_instructions();
  for (const Instruction& mma : instructions) {
    if (static_cast<int>(mma.unit) == asked.unit &&
        mma.halves == (asked.operation == Operation::kMultiplyHalves) && mma.lanes == lanes &&
        mma.a_words() == asked.number)
      return &mma;
  }
  return nullptr;
}

std::vector<float> half_values(bool flush_subnormals) {
  std::vector<float> values(1 << 16);
  for (int bits = 0; bits < 1 << 15; ++bits) {
    const int exponent = bits >> 10;
    const auto fraction = static_cast<float>(bits & 1023);
    values[bits] = exponent == 31     ? (fraction == 0 ? INFINITY : NAN)
                   : exponent > 0     ? std::ldexp(1024 + fraction, exponent - 25)
                   : flush_subnormals ? 0
                                      : std::ldexp(fraction, -24);
    values[bits | 1 << 15] = -values[bits];
  }
  return values;
}

// Sums of at most 32 products of bytes are exact in a float, so one product serves both kinds.
template <class Element, int N, class Convert, class Add>
void multiply(const Instruction& mma, std::span<const Collective* const> wave, Convert convert, Add add) {
  const auto read = [&](const int* Collective::*operand, Place place) {
    Element element;
    std::memcpy(&element, reinterpret_cast<const Element*>(wave[place.lane]->*operand) + place.element,
                sizeof(element));
    return convert(element);
  };
  float b[kMostK][N];
  for (int k = 0; k < mma.k; ++k)
    for (int j = 0; j < N; ++j) b[k][j] = read(&Collective::b, mma.b[k][j]);
  float sums[kMostSide][N];
  for (int i = 0; i < mma.m; ++i) {
    using Four = float __attribute__((vector_size(16)));
    Four row[N / 4] = {};
    for (int k = 0; k < mma.k; ++k) {
      const float a = read(&Collective::a, mma.a[i][k]);
      for (int j = 0; j < N; j += 4) row[j / 4] += a * Four{b[k][j], b[k][j + 1], b[k][j + 2], b[k][j + 3]};
    }
    std::memcpy(sums[i], row, sizeof(row));
  }
  for (int i = 0; i < mma.m; ++i)
    for (int j = 0; j < N; ++j) add(wave[mma.c[i][j].lane]->result, mma.c[i][j].element, sums[i][j]);
}

template <int N>
void execute(const Instruction& mma, std::span<const Collective* const> wave) {
  if (!mma.halves) {
    return multiply<int8_t, N>(
        mma, wave, [](int8_t byte) { return static_cast<float>(byte); },
        [](void* c, int i, float sum) { static_cast<uint32_t*>(c)[i] += static_cast<int>(sum); });
  }
  // CDNA 2's matrix instructions read subnormal halves as zero.
  static const std::array tables{half_values(false), half_values(true)};
  const float* values = tables[mma.unit == MatrixUnit::kGfx90a ? 1 : 0].data();
  multiply<uint16_t, N>(
      mma, wave, [values](uint16_t bits) { return values[bits]; },
      [](void* c, int i, float sum) { static_cast<float*>(c)[i] += sum; });
}

}  // namespace

const char* multiply_fragments(std::span<const Collective* const> wave) {
  const Instruction* mma = find_instruction(*wave[0], static_cast<int>(wave.size()));
  if (mma == nullptr) return "this matrix unit does not run at this wave size";
  for (int lane = 0; lane < 16 && mma->repeats_operands(); ++lane) {
    const size_t size = mma->a_words() * sizeof(int);
    if (std::memcmp(wave[lane]->a, wave[lane + 16]->a, size) != 0 ||
        std::memcmp(wave[lane]->b, wave[lane + 16]->b, size) != 0)
      return "on gfx11, lanes l and l + 16 must give a matrix product the same operands";
  }
  mma->n == 8 ? execute<8>(*mma, wave) : execute<16>(*mma, wave);
  return nullptr;
}

void distribute_matrices(std::span<const Collective* const> wave) {
  const bool transposed = wave[0]->number != 0;
  for (int matrix = 0; matrix < 4; ++matrix) {
    // Eight consecutive threads give a matrix's rows, and four consecutive threads receive each row.
    uint16_t given[8][8];
    for (int row = 0; row < 8; ++row) std::memcpy(given[row], wave[8 * matrix + row]->a, sizeof(given[row]));
    const auto at = [&](int row, int column) -> uint32_t {
      return transposed ? given[column][row] : given[row][column];
    };
    for (int thread = 0; thread < 32; ++thread) {
      const int row = thread >> 2, column = thread % 4 * 2;
      static_cast<uint32_t*>(wave[thread]->result)[matrix] = at(row, column) | at(row, column + 1) << 16;
    }
  }
}

}  // namespace weft::emulator
