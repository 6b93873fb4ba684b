// GPU memory and semaphores that GL and a compute API can both import, as file descriptors.
// Neither API can export, so Vulkan allocates them. It never runs a command.
#pragma once

#include <unistd.h>

#include "device/interop/route.hpp"

namespace baton::interop {

/// An open file descriptor. An import that succeeds takes it over; then call `give_away`.
class Descriptor {
public:
    explicit Descriptor(int number) : number_(number) {}
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor() {
        if (number_ >= 0) close(number_);
    }

    [[nodiscard]] int get() const { return number_; }
    int give_away() { return std::exchange(number_, -1); }

private:
    int number_;
};

/// An allocation or a semaphore. It must not outlive its Exporter.
class Exported : public Pinned {
public:
    /// A new descriptor; each importer needs its own.
    [[nodiscard]] virtual Descriptor descriptor() const = 0;
    /// The size of the whole allocation, which for an image is more than its pixels.
    [[nodiscard]] virtual std::size_t bytes() const = 0;
};

class Exporter : public Pinned {
public:
    /// An image in optimal tiling, or a buffer.
    virtual std::unique_ptr<Exported> allocate(const Share& share) = 0;
    virtual std::unique_ptr<Exported> make_semaphore() = 0;
};

/// Starts Vulkan on the GPU with this UUID, which takes tens of milliseconds.
std::unique_ptr<Exporter> make_exporter(const compute::Uuid& uuid);

}  // namespace baton::interop
