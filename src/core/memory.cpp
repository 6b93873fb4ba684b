#include "core/memory.hpp"

#include <sys/mman.h>
#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <limits>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/text.hpp"

namespace baton {
namespace {

constexpr std::int64_t no_limit = std::numeric_limits<std::int64_t>::max() / 4;

/// In bytes, from a line such as "MemAvailable: 123 kB".
std::optional<std::int64_t> amount_in(const char* file, std::string_view key) {
    std::ifstream lines(file);
    for (std::string line; std::getline(lines, line);) {
        const std::vector<std::string_view> parts = words(line);
        if (parts.size() > 1 && parts[0] == key) return 1024 * to_integer(parts[1]).value_or(0);
    }
    return std::nullopt;
}

/// The least of the limits on the process's group and those above it, in either version of cgroups.
std::int64_t group_limit() {
    std::int64_t least = no_limit;
    std::ifstream groups("/proc/self/cgroup");
    for (std::string line; std::getline(groups, line);) {
        const std::vector<std::string_view> parts = split(line, ':');
        if (parts.size() != 3 || (!parts[1].empty() && parts[1] != "memory")) continue;
        for (Path group = Path(parts[2]).relative_path();; group = group.parent_path()) {
            std::ifstream file(Path("/sys/fs/cgroup") / parts[1] / group /
                               (parts[1].empty() ? "memory.max" : "memory.limit_in_bytes"));
            if (std::int64_t limit = 0; file >> limit) least = std::min(least, limit);
            if (group.empty()) break;
        }
    }
    return least;
}

}  // namespace

void require_memory(std::size_t bytes, std::string_view what) {
    // Asking takes longer than a small allocation does.
    if (bytes < std::size_t{64} << 20U) return;
    const std::int64_t swap = amount_in("/proc/meminfo", "SwapFree:").value_or(0);
    const std::int64_t left =
        swap + std::min(amount_in("/proc/meminfo", "MemAvailable:").value_or(no_limit),
                        group_limit() - amount_in("/proc/self/status", "RssAnon:").value_or(0));
    if (std::cmp_less_equal(bytes, left)) return;
    bad_input("out of memory: {} needs {} MiB, and {} MiB are free; try a smaller size", what,
              bytes >> 20U, std::max<std::int64_t>(left, 0) >> 20);
}

void require_picture_memory(Size size, Format format, std::string_view name) {
    require_memory(2 * size.area() * bytes_per_pixel(format), name);
}

void free_pages(void* pages) {
    std::free(pages);
}

HostPages allocate_pages(std::size_t bytes) {
    constexpr std::size_t huge_page = std::size_t{2} << 20U;
    const std::size_t padded = (bytes / huge_page + 1) * huge_page;
    HostPages pages(std::aligned_alloc(huge_page, padded));
    if (!pages) driver_failure("could not allocate {} bytes of host memory", bytes);
    // Only a hint: small pages work too.
    madvise(pages.get(), padded, MADV_HUGEPAGE);
    for (std::size_t at = 0; at < bytes; at += 4096) static_cast<std::byte*>(pages.get())[at] = {};
    return pages;
}

}  // namespace baton
