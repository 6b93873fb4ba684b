// Finds the devices, knows which modes work on them, and picks one.
#pragma once

#include <set>

#include "device/interop/slot_ring.hpp"
#include "runtime/exec/compiler.hpp"

namespace baton::runtime {

using interop::Choice;

class Modes {
public:
    /// `gl` is the current context; without one, only devices are chosen.
    Modes(interop::Backends backends, std::optional<gl::ContextInfo> gl, Compiler& compiler,
          HintWording wording = word_hint);

    /// Every triple that means something, in the order that `auto` tries them.
    [[nodiscard]] std::vector<Mode> all() const;
    /// Each name that the matching triples have for that part, once.
    [[nodiscard]] std::vector<std::string> names(std::string Mode::* part,
                                                 const Mode& filter = {}) const;
    [[nodiscard]] bool is_in_gl(const std::string& backend) const;
    /// The route of a mode that `all` lists.
    [[nodiscard]] const interop::RouteSpec& route_of(const Mode& mode) const;
    /// Throws `usage` if the request has an unknown name, or matches no triple.
    void check(const Mode& request) const;

    /// Throws `unavailable`, with the fix, if the back end has none.
    const std::vector<compute::DeviceInfo>& devices(const std::string& backend);

    /// The best of them that an index or part of a name can mean. It opens none.
    const compute::DeviceInfo& device_named(const std::string& backend, const std::string& wanted);
    /// Why a triple does not work on `device`, or empty. Without `probe` it tries nothing, and
    /// gives only what is known; with it, a known pattern makes the round trip, once for each mode.
    std::string why_unavailable(const Mode& mode, const std::string& device, bool probe);

    struct Selection {
        Choice choice;
        std::string fallback;                  ///< Why `auto` passed over the zero-copy routes.
        std::vector<std::string> passed_over;  ///< Better devices that do not work, and why.
    };
    /// The best mode that matches the request and passes its probe. Throws `unavailable`.
    /// `but` names back ends to pass over.
    Selection select(const Mode& request, const std::string& device,
                     const std::set<std::string>& but = {});
    /// Opens the device of a triple, and tries nothing.
    Choice open(const Mode& mode, const std::string& device);

    [[nodiscard]] const std::optional<gl::ContextInfo>& gl() const { return gl_; }

private:
    struct Api {
        std::shared_ptr<interop::Backend> backend;
        std::optional<std::vector<compute::DeviceInfo>> infos{};
        std::string failure{};
        std::map<int, DevicePtr> open{};
        std::map<int, std::string> broken{};
    };
    Api& api(const std::string& name);
    /// The indices of the devices that `wanted` can mean, the best first.
    std::vector<int> candidates(const std::string& backend, const std::string& wanted);
    /// The first of them that works.
    DevicePtr open_device(const std::string& backend, const std::string& wanted);
    bool is_last_resort(const Mode& mode, const std::string& device);
    Selection selection_of(const Mode& mode, const std::string& device);

    std::vector<Api> apis_;
    std::optional<gl::ContextInfo> gl_;
    Compiler& compiler_;
    HintWording wording_;
    std::map<std::pair<const compute::Device*, std::string>, std::string> probed_;
};

/// True of "auto" and "fastest", which leave the back end to baton.
bool is_open_choice(std::string_view backend);

}  // namespace baton::runtime
