// Runs the CUDA that baton prints on the host, so that its values are checked without a GPU.
#pragma once

#include "support/support.hpp"

namespace baton::test {

/// False where there is no `c++` to compile it with.
bool has_host_compiler();
/// The effect must become one kernel without tiles. `input` and the result are rgba32f.
Image run_cuda_on_host(const std::string& effect, const Image& input);

}  // namespace baton::test
