/* What ROCm 6 adds to the mock in vendor.cpp, which this links. */
#include <string.h>

int hipGetDevicePropertiesR0600(char* properties, int device) {
  const char* name = device == 0 ? "gfx942:sramecc+:xnack-" : "gfx1201";
  memcpy(properties + 1160, name, strlen(name) + 1);
  return 0;
}
