/* Writes one map of a material as a Netpbm image:
 *
 *   cc decode_map.c $(pkg-config --cflags --libs weft-decoder) -o decode_map
 *   ./decode_map stones.weft Stones_Color color.ppm */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <weft/decoder.h>

static int fail(const char* subject, const char* reason) {
  fprintf(stderr, "%s: %s\n", subject, reason);
  return 1;
}

static void* read_file(const char* path, size_t* size) {
  FILE* file = fopen(path, "rb");
  if (file == NULL) return NULL;
  const long length = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
  void* bytes = length >= 0 && fseek(file, 0, SEEK_SET) == 0 ? malloc((size_t)length + 1) : NULL;
  if (bytes != NULL) *size = fread(bytes, 1, (size_t)length, file);
  fclose(file);
  return bytes;
}

static int write_image(const char* path, const weft_region* region, const uint8_t* texels, size_t size) {
  FILE* file = fopen(path, "wb");
  if (file == NULL) return fail(path, "cannot be created");
  fprintf(file, "P%d\n%u %u\n255\n", region->channel_count == 3 ? 6 : 5, region->width, region->height);
  const size_t written = fwrite(texels, 1, size, file);
  return fclose(file) == 0 && written == size ? 0 : fail(path, "cannot be written");
}

static int write_map(const weft_material* material, const weft_map_info* map, const char* path) {
  weft_region region;
  weft_get_mip_region(material, 0, &region);
  region.first_channel = map->first_channel;
  region.channel_count = map->channel_count >= 3 ? 3 : 1; /* The image is RGB or grey. */

  const size_t size = (size_t)region.width * region.height * region.channel_count;
  uint8_t* texels = malloc(size);
  const weft_status status = texels == NULL ? WEFT_ERROR_OUT_OF_MEMORY
                                            : weft_decode(material, &region, WEFT_FORMAT_U8, texels, 0, size);
  const int result = status == WEFT_OK ? write_image(path, &region, texels, size)
                                       : fail(map->name, weft_status_name(status));
  free(texels);
  return result;
}

static int find_and_write_map(const weft_material* material, const char* name, const char* path) {
  weft_map_info map;
  for (uint32_t m = 0; weft_get_map_info(material, m, &map) == WEFT_OK; ++m)
    if (strcmp(map.name, name) == 0) return write_map(material, &map, path);
  fail(name, "there is no such map; there are:");
  for (uint32_t m = 0; weft_get_map_info(material, m, &map) == WEFT_OK; ++m)
    fprintf(stderr, "  %s\n", map.name);
  return 1;
}

int main(int argc, char** argv) {
  if (argc != 4) return 1 + fail("usage", "decode_map FILE.weft MAP OUT.ppm");
  size_t size = 0;
  void* bytes = read_file(argv[1], &size);
  if (bytes == NULL) return fail(argv[1], "cannot be read");

  weft_material* material;
  weft_error error;
  const int result = weft_open(bytes, size, WEFT_TARGET_BEST, &material, &error) == WEFT_OK
                         ? find_and_write_map(material, argv[2], argv[3])
                         : fail(argv[1], error.message);
  weft_close(material);
  free(bytes); /* Not sooner: the material reads them in place. */
  return result;
}
