// How much of the host's memory a process can still use.
#pragma once

#include <cstddef>

#include <string_view>
#include "baton/image.hpp"
#include "core/handle.hpp"

namespace baton {

/// Throws, naming `what`, if so many more bytes fit neither in the free memory and swap nor under
/// the limit of the process's control group. Linux grants such a request, and kills the process
/// when the pages are used.
void require_memory(std::size_t bytes, std::string_view what);
/// The same for a picture that is about to be decoded, and for the copy that a device takes.
void require_picture_memory(Size size, Format format, std::string_view name);

void free_pages(void* pages);
using HostPages = Handle<void*, free_pages>;
/// Whole pages, huge if the system allows, which are in memory by the time it returns.
HostPages allocate_pages(std::size_t bytes);

}  // namespace baton
