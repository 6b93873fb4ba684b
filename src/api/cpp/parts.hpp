// What the public Toolchain and Pipeline hide. Each call of theirs goes to the part that has that
// job.
#pragma once

#include "api/cpp/fastest.hpp"
#include "api/cpp/value_setter.hpp"

namespace baton {

struct Toolchain::State : runtime::Tools {
    using Tools::Tools;
};

struct Pipeline::Parts {
    Parts(Toolchain shared, runtime::Tools& its_tools)
        : toolchain(std::move(shared)), tools(its_tools) {}
    void make_room(const Pipeline& pipeline, Size size);

    Toolchain toolchain;
    runtime::Tools& tools;
    runtime::BuildState builds{};
    runtime::Executor executor{tools};
    runtime::FrameRunner frames{executor, builds, tools.modes.gl().has_value()};
    api::Configurator configurator{tools, builds, executor, frames};
    api::ValueSetter values{tools.library, builds, executor, frames, configurator};
    api::FastestMode fastest{};
};

/// A plan's kernels, as reflection gives them. With an empty frame, no bytes are counted.
std::vector<ProgramInfo::Kernel> kernels_of(const plan::Plan& plan, const plan::Moment& moment);

}  // namespace baton
