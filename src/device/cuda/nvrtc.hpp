// CUDA's run-time compiler, which is found when it is first needed. It needs no GPU.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace baton::backends::cuda {

struct NvrtcJob {
    std::string text;
    int architecture = 0;  ///< Such as 90.
    std::vector<std::string> options{};
    std::map<std::string, std::string> headers{};  ///< The text of each, by its name.
    std::vector<std::string> names{};              ///< C++ expressions that name kernels.
};

struct NvrtcOutput {
    /// Machine code, or PTX if NVRTC is older than the architecture. Empty if it did not compile.
    std::string binary{};
    std::string log{};
    std::vector<std::string> symbols{};  ///< For each of the job's names.
};

NvrtcOutput run_nvrtc(const NvrtcJob& job);
std::string nvrtc_version();

}  // namespace baton::backends::cuda
