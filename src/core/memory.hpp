// How much of the host's memory a process can still use.
#pragma once

#include <cstddef>
#include <string_view>

namespace baton {

/// Throws, naming `what`, if so many more bytes fit neither in the free memory and swap nor under
/// the limit of the process's control group. Linux grants such a request, and kills the process
/// when the pages are used.
void require_memory(std::size_t bytes, std::string_view what);

}  // namespace baton
