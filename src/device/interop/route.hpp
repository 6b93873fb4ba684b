// One way of passing textures and buffers from GL to a compute device and back.
#pragma once

#include <optional>

#include "device/compute/instrument.hpp"
#include "device/gl/objects.hpp"

namespace baton::interop {

enum class Sync {
    finish,     ///< The host drains each side before the other starts.
    fence,      ///< Each side waits for a point in the other's queue.
    implicit,   ///< The driver orders the two when objects change hands.
    semaphore,  ///< The GPU itself waits; the host never does.
    barrier,    ///< There is one queue, and GL orders its own memory.
};
constexpr std::array<std::string_view, 5> sync_names{"finish", "fence", "implicit", "semaphore",
                                                     "barrier"};
inline std::string_view name_of(Sync sync) {
    return sync_names[static_cast<std::size_t>(sync)];
}

/// A texture or buffer that crosses in every hand-over.
struct Share {
    bool to_device = false;
    bool to_gl = false;
    std::optional<Format> format{};  ///< None: a buffer of `buffer_bytes`.
    Size size{};
    std::size_t buffer_bytes = 0;

    [[nodiscard]] std::size_t bytes() const {
        return format ? size.area() * bytes_per_pixel(*format) : buffer_bytes;
    }
    bool operator==(const Share&) const = default;
};

/// The GL side of a share.
class GlObject {
public:
    explicit GlObject(const Share& share);
    GlObject(const Share& share, gl::Texture texture, gl::Buffer buffer)
        : share_(share), texture_(std::move(texture)), buffer_(std::move(buffer)) {}

    [[nodiscard]] GLuint name() const { return texture_ ? texture_.get() : buffer_.get(); }
    /// Queue a GL copy to or from a linear buffer in host memory.
    void pack(GLuint to) const;
    void unpack(GLuint from) const;
    /// A plain object with the same contents.
    [[nodiscard]] GlObject duplicate() const;

private:
    Share share_;
    gl::Texture texture_;
    gl::Buffer buffer_;
};

struct RouteSetup {
    compute::Device& device;
    Sync sync;
    std::vector<Share> shares;
    int slots = 1;  ///< One set of objects for each frame in flight.
};

/// For each slot the calls go round: GL draws, `acquire`, kernels, `release`, `await`, GL reads.
/// Everything is allocated and registered by the constructor. Before a route is destroyed, its
/// owner awaits every released slot and lets both sides finish.
class Route : public Pinned {
public:
    /// Makes GL's work so far visible to the device's queue. Gives the memory of each share.
    virtual std::span<const compute::Memory> acquire(int slot) = 0;
    /// Follows the kernels. Unless the sync is `finish`, it does not wait for them.
    virtual void release(int slot) = 0;
    /// Makes the kernels' results visible to GL's next commands. Calling it late, when the slot is
    /// needed, is what lets frames overlap.
    virtual void await(int slot) = 0;

    [[nodiscard]] virtual const GlObject& object(int slot, std::size_t share) const = 0;
    /// A 2D texture of the caller's, if kernels can read one as it is.
    [[nodiscard]] virtual std::optional<compute::Memory> borrow(GLuint /*texture*/) const {
        return {};
    }
    /// What this device made of the route, where there is a choice: "coarse-grained SVM".
    [[nodiscard]] virtual std::string detail() const { return ""; }
};

/// A row of a back end's table of routes.
struct RouteSpec {
    std::string_view name;
    std::vector<Sync> syncs;  ///< The best first.
    bool images = false;      ///< Kernels see textures as images, not as linear buffers.
    bool zero_copy = false;
    bool needs_gls_gpu = false;  ///< The device works on GL's own memory.
    bool in_gl = false;          ///< The kernels are GL's own, so nothing changes hands.
    /// Throws `unavailable` if something is known to stop this device. It sends no pixels.
    void (*require)(compute::Device&, Sync) = nullptr;
    std::unique_ptr<Route> (*create)(const RouteSetup&) = nullptr;
};

}  // namespace baton::interop
