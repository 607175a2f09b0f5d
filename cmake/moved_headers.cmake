# Programs written against 0.1.0 include these headers by their paths of that release.

# Installs `old` as a header that includes `new`.
function(weft_forward_header old new)
  set(file ${PROJECT_BINARY_DIR}/moved_headers/${old})
  file(CONFIGURE OUTPUT ${file} CONTENT "// This header has moved.\n#pragma once\n\n#include \"${new}\"\n")
  cmake_path(GET old PARENT_PATH folder)
  install(FILES ${file} DESTINATION ${encoder_headers}/${folder})
endfunction()

weft_forward_header(material/metrics.h quality/metrics.h)
weft_forward_header(material/similarity.h quality/similarity.h)
weft_forward_header(encoder/quality.h codes/mip_quality.h)
weft_forward_header(encoder/decoded_file.h codes/decoded_file.h)
weft_forward_header(encoder/description.h codes/description.h)
weft_forward_header(encoder/trainer.h encoder/train/trainer.h)
weft_forward_header(encoder/effort.h encoder/plan/effort.h)
weft_forward_header(encoder/extra_sections.h encoder/plan/extra_sections.h)
weft_forward_header(encoder/ladder.h encoder/plan/ladder.h)

# They link weft::material for the measures.
target_link_libraries(weft_material INTERFACE $<INSTALL_INTERFACE:weft::quality>)
