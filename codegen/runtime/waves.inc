// What gpu/warp.h says of the card that the code is being compiled for.

extern const int WEFT_MATRIX_UNIT;
extern const int WEFT_UNIT_NONE;
extern const int WEFT_UNIT_SM75;
extern const int WEFT_UNIT_SM80;
extern const int WEFT_UNIT_GFX942;
extern const int WEFT_UNIT_GFX11;
extern const int WEFT_UNIT_GFX12;

extern const int $WAVE_SIZE = "weft_gpu::kWaveSize";
extern int $lane() = "weft_gpu::lane()";
extern int $shuffle_xor(int value, int mask) = "weft_gpu::shuffle_xor({0}, {1})";

// The weft_layout that its matrix unit reads.
const int $BLOCK_LAYOUT = WEFT_MATRIX_UNIT == WEFT_UNIT_SM75 || WEFT_MATRIX_UNIT == WEFT_UNIT_SM80 ? 2
                          : WEFT_MATRIX_UNIT == WEFT_UNIT_GFX11                                    ? 4
                          : WEFT_MATRIX_UNIT == WEFT_UNIT_GFX12                                    ? 5
                                                                                                   : 3;
const bool $USES_BLOCKS = $HAS_BLOCKS && WEFT_MATRIX_UNIT != WEFT_UNIT_NONE;
