find_package(Protobuf REQUIRED)
find_package(ONNX CONFIG REQUIRED)

weft_add_room(onnx)
# Only the file's messages. The rest of ONNX is slow to load, and its checker refuses versions newer than itself.
target_link_libraries(weft_onnx PRIVATE onnx_proto fmt::fmt)
