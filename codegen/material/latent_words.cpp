#include "codegen/material/latent_words.h"

#include <utility>

namespace weft::codegen {
namespace {

constexpr std::string_view kComponents = "xyzw";

struct Piece {
  std::string expression;
  int bytes = 0;
};

std::string record_name(const Fetch& fetch, int plane, const std::string& corner) {
  return fmt::format("plane{}_{}", fetch.first_plane + plane, corner);
}

void add_slot(std::vector<Piece>& pieces, const Fetch& fetch, int plane, int slot_index,
              const std::string& corner, bool stretch) {
  const container::Slot slot = fetch.planes[plane].slot(slot_index);
  const int bytes = std::min<int>(4, fetch.planes[plane].bytes);
  for (int word = 0; 4 * word < fetch.planes[plane].bytes; ++word) {
    std::string text = fmt::format("{}.{}", record_name(fetch, plane, corner), kComponents[word]);
    if (slot.shift > 0) text = fmt::format("({} >> {})", text, slot.shift);
    text = fmt::format("({} & {}u)", text, (0x01010101U >> (32 - 8 * bytes)) * slot.top());
    if (stretch && slot.stretch() > 1) text = fmt::format("({} * {}u)", text, slot.stretch());
    pieces.push_back({text, bytes});
  }
}

template <class Visit>
void for_each_slot(const Fetch& fetch, const Visit& visit) {
  for (int plane = 0; plane < fetch.planes.count; ++plane) {
    for (int slot = 0; slot < fetch.planes[plane].slots; ++slot) visit(plane, slot);
  }
}

std::vector<std::string> join_into_words(const std::vector<Piece>& pieces) {
  std::vector<std::string> words;
  int used = 0;
  for (const Piece& piece : pieces) {
    if (used == 0) {
      words.push_back(piece.expression);
    } else {
      words.back() += fmt::format(" | ({} << {})", piece.expression, 8 * used);
      if (used + piece.bytes > 4) words.push_back(fmt::format("({} >> {})", piece.expression, 32 - 8 * used));
    }
    used = (used + piece.bytes) % 4;
  }
  return words;
}

}  // namespace

void declare_grids(Code& code, const TensorGraph& graph, bool textures) {
  using weft_device::MipEntry;
  bool first = true;
  for (const Node& node : graph.nodes) {
    const Fetch* fetch = node.as<Fetch>();
    if (fetch == nullptr) continue;
    if (std::exchange(first, false))
      code.line("uint4 rows = $load4(m, entry, {}u);", offsetof(MipEntry, row_records));
    if (textures && fetch->tiled_slots == 0) continue;
    code.line("uint4 planes{} = $load4(m, entry, {}u);", fetch->grid,
              offsetof(MipEntry, planes) + sizeof(MipEntry::planes[0]) * fetch->grid);
  }
}

void declare_records(Code& code, const Fetch& fetch, const std::string& corner, bool textures) {
  const bool known = corner.size() == 1;
  const std::string right =
      known ? fmt::format("{}u", (corner[0] - '0') % 2) : fmt::format("uint({} & 1)", corner);
  const std::string below =
      known ? fmt::format("{}u", (corner[0] - '0') / 2) : fmt::format("uint({} >> 1)", corner);
  const std::string shift = fetch.grid > 0 ? fmt::format(" >> {}", fetch.grid) : "";
  const std::string x = fmt::format("uint(cell_x{})", shift);
  const std::string y = fmt::format("uint(cell_y{}) + {}", shift, below);
  for (int plane = 0; plane < fetch.planes.count; ++plane) {
    const std::string name = record_name(fetch, plane, corner);
    if (textures) {
      code.line("uint4 {} = $read_plane{}(m, {} + {}, {} + rows.{});", name, fetch.first_plane + plane, x,
                right, y, kComponents[2 + fetch.grid]);
    } else {
      code.line("uint4 {0} = $record{1}(m, planes{2}.{3} + {1}u * (({4}) * rows.{5} + {6}), {7});", name,
                fetch.planes[plane].bytes, fetch.grid, kComponents[plane], y, kComponents[fetch.grid], x,
                right);
    }
  }
}

std::string centred_word(const Fetch& fetch, int slot_index, const std::string& bytes,
                         const std::string& held) {
  const container::Slot slot =
      container::PlaneShape{1, static_cast<uint8_t>(fetch.tiled_slots)}.slot(slot_index);
  return fmt::format("$centred({}, {}, {}, {}u)", bytes, held, slot.shift, slot.top());
}

std::vector<std::string> stretched_words(const Fetch& fetch, const std::string& corner) {
  std::vector<Piece> pieces;
  for_each_slot(fetch, [&](int plane, int slot) { add_slot(pieces, fetch, plane, slot, corner, true); });
  return join_into_words(pieces);
}

std::vector<std::string> column_words(const Fetch& fetch) {
  std::vector<Piece> pieces;
  for_each_slot(fetch, [&](int plane, int slot) {
    for (int corner = 0; corner < container::kCorners; ++corner)
      add_slot(pieces, fetch, plane, slot, std::to_string(corner), false);
  });
  return join_into_words(pieces);
}

std::vector<std::string> corner_words(const Fetch& fetch, const std::string& corner) {
  std::vector<Piece> pieces;
  for_each_slot(fetch, [&](int plane, int slot) { add_slot(pieces, fetch, plane, slot, corner, false); });
  std::vector<std::string> words;
  words.reserve(pieces.size());
  for (const Piece& piece : pieces) words.push_back(piece.expression);
  return words;
}

}  // namespace weft::codegen
