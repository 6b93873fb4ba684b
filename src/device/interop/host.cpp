#include "device/interop/host.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <thread>

#include "core/error.hpp"

namespace baton::interop {
namespace {

constexpr std::size_t page = 4096;

}  // namespace

void host_waits_for_gl(Sync sync) {
    if (sync != Sync::finish && sync != Sync::fence) return;
    const auto span = instrument::waiting_for(instrument::Lane::gl);
    if (sync == Sync::finish) glFinish();
    if (sync == Sync::fence) gl::wait(gl::make_fence());
}

DeviceWait::DeviceWait(compute::Device& device, Sync sync)
    : device_(&device), sync_(sync), event_(sync == Sync::fence ? device.make_event() : nullptr) {}

void DeviceWait::after_kernels() {
    if (event_) event_->record();
    if (sync_ != Sync::finish) return;
    const auto span = instrument::waiting_for(instrument::Lane::device);
    device_->finish();
}

void DeviceWait::before_gl() {
    if (!event_) return;
    const auto span = instrument::waiting_for(instrument::Lane::device);
    event_->wait();
}

MappedBuffer::MappedBuffer(std::size_t bytes) {
    // Readable too, because drivers make write-only mappings uncached.
    constexpr GLbitfield access =
        GL_MAP_READ_BIT | GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
    // Whole pages, so that page-locking one buffer never overlaps another.
    const std::size_t padded = (bytes + 2 * page - 1) / page * page;
    buffer = gl::make_buffer(padded, nullptr, access | GL_CLIENT_STORAGE_BIT);
    host = glMapNamedBufferRange(buffer.get(), 0, static_cast<GLsizeiptr>(padded), access);
    if (host == nullptr) driver_failure("glMapNamedBufferRange could not map {} bytes", bytes);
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
    for (std::size_t at = 0; at < bytes; at += page) static_cast<std::byte*>(pages.get())[at] = {};
    return pages;
}

void copy_frame(void* to, const void* from, std::size_t bytes) {
    const auto span = instrument::copying(instrument::Lane::host, "shared virtual memory", bytes);
    constexpr std::size_t worth_a_thread = std::size_t{4} << 20U;
    const std::size_t parts = std::clamp<std::size_t>(
        bytes / worth_a_thread, 1, std::clamp(std::thread::hardware_concurrency(), 1U, 8U));
    const auto copy = [=](std::size_t part) {
        const std::size_t start = bytes * part / parts;
        std::memcpy(static_cast<std::byte*>(to) + start,
                    static_cast<const std::byte*>(from) + start,
                    bytes * (part + 1) / parts - start);
    };
    std::vector<std::jthread> helpers;
    for (std::size_t part = 1; part < parts; ++part) helpers.emplace_back(copy, part);
    copy(0);
}

}  // namespace baton::interop
