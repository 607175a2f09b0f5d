// Mode 3: one decode serves every slot of a file. READ_FILE calls decode_shape.glsl for each of the
// material's shapes; see decoded_mode.cpp.
void read_slots(Footprint at[kSlots], inout vec4 texels[kSlots]) {
  float values[32];
  int decoded = -1;
  // Not unrolled, so that the network is inlined once.
  [[dont_unroll]] for (int s = 0; s < kSlots; ++s) {
    Slot slot = material.slots[s];
    if (!slot.is_used) continue;
    if (slot.file != decoded) {
      READ_FILE(slot, at[s], values)
      decoded = slot.file;
    }
    for (int c = 0; c < 4; ++c) {
      if (slot.channels[c] < 32u) texels[s][c] = values[slot.channels[c]];
    }
  }
}
