// This file is compiled with -fno-access-control, so that no public header needs a way in.
#include "support/internals.hpp"

namespace baton::test {

runtime::Tools& tools_of(const Pipeline& pipeline) {
    return pipeline.parts_->tools;
}

runtime::Executor& executor_of(const Pipeline& pipeline) {
    return pipeline.parts_->executor;
}

Toolchain toolchain_with(const Settings& settings, interop::Backends backends) {
    Toolchain toolchain(settings);
    toolchain.state_ = std::make_shared<Toolchain::State>(settings, std::move(backends));
    return toolchain;
}

}  // namespace baton::test
