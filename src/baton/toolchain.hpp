// Finds effects and devices, chooses modes, and compiles. A Pipeline makes its own Toolchain; make
// one yourself to compile ahead, to ask about the machine, or to share devices and kernels among
// pipelines. Copies refer to the same one, and calls on it and on its pipelines must not overlap.
#pragma once

#include <functional>

#include "baton/reflection.hpp"

namespace baton {

struct DeviceDescription {
    std::string name{};
    std::string driver{};
    std::array<unsigned char, 16> uuid{};  ///< Zeros if the driver does not say.
    bool cpu = false;
    bool runs_gl = false;        ///< The toolchain's GL context is on this device.
    bool apart_from_gl = false;  ///< The context is known to be on another.
    std::string unusable{};      ///< Why baton cannot run on it; empty if nothing is known.
    std::string svm{};           ///< The best kind of shared virtual memory.
    std::string usm{};           ///< The best kind of unified shared memory.
};

struct PlanInfo {
    Size size{};  ///< The frame's size, or the number of points by 1.
    bool cpu = false;
    int lanes = 1;
    std::vector<ProgramInfo::Kernel> kernels{};
    std::string source{};
    std::vector<std::string> warnings{};
};

class BATON_API Toolchain {
public:
    /// Reads `use_gl`, `gl_loader` and `hint_wording`, and starts no compute driver. With `use_gl`
    /// it belongs to the current GL context. The settings that it is given later should agree on
    /// `sources` and `search_folders`, or each change reads the effects again.
    explicit Toolchain(const Settings& settings = {});

    /// Every mode, in the order that "auto" tries them. Nothing is asked of a driver.
    [[nodiscard]] std::vector<ModeInfo> modes() const;
    /// Throws `usage` if the request has an unknown name, or matches no mode.
    void check_mode(const Mode& request) const;
    /// Says what is known against one of `modes`. With `probe` it sends a frame through, which
    /// blocks.
    ModeInfo try_mode(const Mode& mode, const std::string& device, bool probe);
    /// By index. Throws `unavailable` if the back end has none.
    std::vector<DeviceDescription> devices(const std::string& backend);
    /// The device that `Settings::device` would mean. Throws `unavailable` if there is none.
    DeviceDescription device(const std::string& backend, const std::string& wanted);
    /// True if the back end's driver agrees to share this GL texture or renderbuffer.
    bool can_share(const std::string& backend, const std::string& device, unsigned target,
                   unsigned name);

    /// Starts to compile on other threads, so that a pipeline with these settings is ready sooner.
    void precompile(const Settings& settings);
    /// Blocks until nothing is being compiled.
    void wait() const;
    /// The kernels that the deformers would become or, if there are none, the effects. They are for
    /// a typical GPU unless a device is named. `language` is a back end's name, or empty for no
    /// source.
    PlanInfo plan(const Settings& settings, Size size, const std::string& language = "");
    /// Compiles every pass of the step's effect, and runs nothing. Gives the back ends that accept
    /// it, among all or the one that is named. `note` gets warnings. Throws for a mistake.
    std::vector<std::string> check(const Step& step, const std::string& backend,
                                   const std::function<void(const std::string&)>& note);

private:
    friend class Pipeline;
    struct State;
    std::shared_ptr<State> state_;
};

/// True if the mode is one that the request allows.
BATON_API bool matches(const Mode& request, const Mode& mode);

}  // namespace baton
