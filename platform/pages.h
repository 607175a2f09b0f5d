#pragma once

#include <cstddef>
#include <span>

namespace weft::os {

// Asks for large pages under memory that is about to be filled, which spares most of its page faults.
void prefer_large_pages(std::span<std::byte> memory);

// The heap keeps freed memory until something of that size is wanted again. This gives it to the system.
void return_freed_pages();

}  // namespace weft::os
