// The back end "fastest", which times the pipeline's own chains in the likely modes.
#pragma once

#include "api/cpp/configurator.hpp"

namespace baton::api {

class FastestMode {
public:
    /// True if the kernels are new, or the area has halved or doubled, since `remember`.
    [[nodiscard]] bool is_outdated(const runtime::Build& build, Size size) const;
    void remember(const runtime::Build& build, Size size);

private:
    std::vector<std::weak_ptr<const runtime::Compiled>> kernels_;
    int in_flight_ = 0;
    Size size_;
};

/// It measures on pipelines of its own, and blocks. The verdict is kept in the cache folder, for
/// these devices, drivers, kernels and size.
Configurator::Verdict find_fastest(const Pipeline& pipeline, Size size, runtime::Tools& tools);

}  // namespace baton::api
