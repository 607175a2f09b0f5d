target_link_libraries(weft_pipeline PRIVATE PkgConfig::zstd ZLIB::ZLIB)

# The page is compiled in, so that the program needs no files beside it.
weft_embed_text(weft_pipeline kPageHtml page/page.html)
weft_embed_text(weft_pipeline kPageStyle page/page.css)
# These become one script, in which a part may use at once whatever comes before it.
set(parts dom report tiles shading views classes picture regions overview probe gestures verdicts plot tables controls main)
list(TRANSFORM parts REPLACE ".+" "page/\\0.js")
weft_embed_text(weft_pipeline kPageScript ${parts})
