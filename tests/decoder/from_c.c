/* Proves that the header is C. */
#include "weft/decoder.h"

int first_sample_from_c(const void* file, size_t size) {
  weft_material* material = NULL;
  uint8_t texel[WEFT_MAX_CHANNELS];
  weft_status status = weft_open(file, size, WEFT_TARGET_BEST, &material, NULL);
  if (status == WEFT_OK) status = weft_decode_texel(material, 0, 0, 0, WEFT_FORMAT_U8, texel, sizeof texel);
  weft_close(material);
  return status == WEFT_OK ? texel[0] : -1;
}
