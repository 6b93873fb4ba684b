// Writes one small kernel in all three languages, for the tests of native steps.
#pragma once

#include "support/support.hpp"

namespace baton::test {

struct KernelParameter {
    std::string type;  ///< "float", "int" or "uint"; with a star, an array of those.
    std::string name;
};

/// NAME.cu, NAME.cl and NAME.comp. Each has `lines` and then the kernel `work`, whose body runs
/// for each `x` and `y` below `width` and `height`. In GLSL its work-groups are 8 by 8.
inline std::map<std::string, std::string> kernel_files(
    const std::string& name, const std::string& lines,
    const std::vector<KernelParameter>& parameters, const std::string& body) {
    std::string cuda;
    std::string opencl;
    std::string glsl;
    for (const auto& [type, parameter] : parameters) {
        const bool is_array = type.ends_with('*');
        cuda += fmt::format("{} {}, ", type, parameter);
        opencl += fmt::format("{}{} {}, ", is_array ? "__global " : "", type, parameter);
        glsl += is_array ? fmt::format("layout(std430) buffer B{1} {{ {0} {1}[]; }};\n",
                                       type.substr(0, type.size() - 1), parameter)
                         : fmt::format("uniform {} {};\n", type, parameter);
    }
    const auto whole = [&](const std::string& head, const char* x, const char* y) {
        return fmt::format(
            "{}\n{} {{\nconst int x = {};\nconst int y = {};\nif (x >= width || y >= height) "
            "return;\n{}\n}}\n",
            lines, head, x, y, body);
    };
    return {
        {name + ".cu",
         whole("#include <cstdint>\n__global__ void work(" + cuda + "int width, int height)",
               "blockIdx.x * blockDim.x + threadIdx.x", "blockIdx.y * blockDim.y + threadIdx.y")},
        {name + ".cl", whole("__kernel void work(" + opencl + "int width, int height)",
                             "get_global_id(0)", "get_global_id(1)")},
        {name + ".comp",
         whole("layout(local_size_x = 8, local_size_y = 8) in;\nuniform int width, height;\n" +
                   glsl + "void work()",
               "int(gl_GlobalInvocationID.x)", "int(gl_GlobalInvocationID.y)")}};
}

}  // namespace baton::test
