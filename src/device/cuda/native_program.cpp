#include "device/cuda/native_program.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>

#include "core/files.hpp"
#include "core/text.hpp"
#include "device/cuda/nvrtc.hpp"

namespace baton::backends::cuda {
namespace {

/// NVRTC has none of the host's headers. What kernels use of them is built in, or in cuda/libc.cuh.
std::map<std::string, std::string> host_headers() {
    std::map<std::string, std::string> headers{
        {"baton_libc.h", std::string(embedded("cuda/libc.cuh"))}};
    for (const std::string_view name :
         words("cuda.h cuda_runtime.h cuda_runtime_api.h device_launch_parameters.h "
               "device_functions.h vector_types.h "
               "vector_functions.h cuda_gl_interop.h assert.h float.h limits.h math.h stddef.h "
               "stdint.h stdio.h stdlib.h "
               "string.h time.h unistd.h sys/time.h algorithm array cassert cfloat chrono climits "
               "cmath cstddef cstdint "
               "cstdio cstdlib cstring ctime fstream iomanip iostream memory random sstream "
               "stdexcept string vector"))
        headers[std::string(name)] = "#include <baton_libc.h>\n";
    return headers;
}

/// The parameters in the symbol of `bt_signature<void(PARAMETERS)>`.
std::vector<compute::Parameter> parameters_in(const std::string& symbol) {
    const Handle<char*, std::free> plain(
        abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr));
    const std::string_view text = plain ? plain.get() : "";
    std::vector<compute::Parameter> parameters;
    int depth = 0;
    for (std::size_t start = text.find('(') + 1, at = start; at < text.size() && depth >= 0; ++at) {
        depth += text[at] == '(' || text[at] == '<'   ? 1
                 : text[at] == ')' || text[at] == '>' ? -1
                                                      : 0;
        if (depth > 0 || (depth == 0 && text[at] != ',') || at == start) continue;
        parameters.emplace_back(std::string(trim(text.substr(start, at - start))));
        start = at + 1;
    }
    return parameters;
}

/// Empty if the log names none.
std::string missing_header(std::string_view log) {
    const std::size_t at = log.find(" open source file \"");
    return at == std::string_view::npos ? "" : std::string(split(log.substr(at), '"')[1]);
}

int attribute_of(CUfunction function, CUfunction_attribute name) {
    int value = 0;
    check_driver(driver().cuFuncGetAttribute(&value, name, function), "cuFuncGetAttribute");
    return value;
}

}  // namespace

NativeBinary compile_native(const compute::ProgramSource& source, int architecture) {
    NvrtcJob job{source.text, architecture, {}, host_headers()};
    const char* home = std::getenv("CUDA_HOME");
    // CUDA 13 has moved libcu++, CUB and Thrust into a folder of their own.
    for (const char* part : {"", "/cccl"})
        job.options.push_back(fmt::format(
            "-I{}{}", home != nullptr ? std::string(home) + "/include" : BATON_CUDA_HEADERS, part));
    // An extern "C" kernel's symbol does not give its parameters, but a template's does.
    for (std::size_t i = 0; i < source.natives.size(); ++i) {
        job.text +=
            fmt::format("using bt_kernel_{} = decltype({});\n", i, source.natives[i].function);
        job.names.push_back(source.natives[i].function);
        job.names.push_back(fmt::format("bt_signature<bt_kernel_{}>", i));
    }
    job.text += "template <class Kernel> __global__ void bt_signature() {}\n";
    NvrtcOutput output = run_nvrtc(job);
    // A header that is not found often serves only the host's code, which is left out anyway.
    std::string left_out;
    for (std::string header; job.headers.size() < 100 &&
                             !(header = missing_header(output.log)).empty() &&
                             job.headers.emplace(header, "#include <baton_libc.h>\n").second;) {
        left_out += fmt::format(
            "\nnote: the header {} was not found; put it beside the file if a kernel needs it",
            header);
        output = run_nvrtc(job);
    }
    if (output.binary.empty()) {
        // What NVRTC says of the names has line numbers that are not the file's.
        const std::size_t of_names = output.log.find("__nv_name_map");
        if (output.log.find("error") > of_names)
            source.natives[0].refuse(-1, "each #launch must name a __global__ function");
        bad_input("{}{}", source.explain(output.log.substr(0, of_names), false), left_out);
    }
    if (source.text.find("extern __shared__") != std::string::npos &&
        std::ranges::none_of(source.natives, &compute::NativeKernel::has_shared))
        source.natives[0].refuse(-1,
                                 "the file has 'extern __shared__' memory; give its size in bytes "
                                 "as shared=, which may be 0");
    NativeBinary compiled{std::move(output.binary), {}};
    for (std::size_t i = 0; i < source.natives.size(); ++i) {
        const compute::NativeKernel& line = source.natives[i];
        compiled.kernels.push_back(
            {output.symbols[2 * i], parameters_in(output.symbols[2 * i + 1])});
        check_signature(line, compiled.kernels.back().parameters);
        // The two kinds of object have one type, and one in place of the other would fault.
        const auto image = std::ranges::find(line.arguments, compute::NativeArgument::Kind::image,
                                             &compute::NativeArgument::kind);
        if (image != line.arguments.end() && source.text.find("tex2D") != std::string::npos)
            line.refuse(
                static_cast<int>(image - line.arguments.begin()),
                "an image is a cudaSurfaceObject_t, so read it with surf2Dread and not with tex2D");
    }
    return compiled;
}

NativeProgram::NativeProgram(const NativeBinary& compiled, const compute::ProgramSource& source)
    : module_(compiled.binary) {
    for (std::size_t i = 0; i < compiled.kernels.size(); ++i) {
        CUfunction function = module_.function(compiled.kernels[i].symbol);
        entries_.push_back(
            {source.natives[i], compiled.kernels[i].parameters, function,
             attribute_of(function, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
             attribute_of(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)});
    }
}

void NativeProgram::enqueue(cudaStream_t stream, const compute::NativeLaunch& launch) const {
    Entry& entry = entries_[launch.kernel];
    const compute::LaunchShape& shape = launch.shape;
    const compute::Sides block = shape.block_sides(entry.line, entry.most_items);
    const compute::Sides groups = shape.groups(entry.line, block, shape.block.size() == 1);
    if (std::ranges::count(groups, 0) > 0) return;
    if (shape.shared_bytes > entry.most_shared_bytes) {
        if (driver().cuFuncSetAttribute(entry.function,
                                        CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                        shape.shared_bytes) != CUDA_SUCCESS)
            entry.line.refuse(
                -1, fmt::format("shared= asks for {} bytes, which is more than this GPU has",
                                shape.shared_bytes));
        entry.most_shared_bytes = shape.shared_bytes;
    }
    std::vector<compute::ValueBytes> values(launch.arguments.size());
    std::vector<void*> arguments;
    for (std::size_t i = 0; i < values.size(); ++i) {
        const compute::NativeLaunch::Argument& given = launch.arguments[i];
        if (!given.numbers.empty()) values[i] = bytes_of(given.numbers, entry.parameters[i]);
        arguments.push_back(given.numbers.empty()
                                ? static_cast<void*>(const_cast<void**>(&given.memory.handle))
                                : values[i].data());
    }
    const auto wait = [&] {
        check(cudaStreamSynchronize(stream), "cudaStreamSynchronize");
        suspects().clear();
    };
    if (!entry.has_run) wait();
    suspects().add("the kernel " + entry.line.function);
    check_driver(
        driver().cuLaunchKernel(entry.function, groups[0], groups[1], groups[2], block[0], block[1],
                                block[2], shape.shared_bytes, stream, arguments.data(), nullptr),
        "cuLaunchKernel of " + entry.line.function);
    if (!std::exchange(entry.has_run, true)) wait();
}

}  // namespace baton::backends::cuda
