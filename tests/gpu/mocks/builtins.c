/* Stands in for libnvrtc-builtins.so.13.99, of which only the name matters. */
int mock_builtins;
