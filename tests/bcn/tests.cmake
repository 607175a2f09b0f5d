# This one needs only the decoder, so it runs on Arm too.
weft_add_tests(transcode weft_decoder LABEL decoder SOURCES bcn/transcode_test.cpp)
