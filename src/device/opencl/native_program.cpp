#include "device/opencl/native_program.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "device/opencl/program.hpp"

namespace baton::backends::opencl {
namespace {

using compute::Parameter;

template <class T>
T argument_value(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name) {
    T value{};
    check(clGetKernelArgInfo(kernel, index, name, sizeof value, &value, nullptr),
          "clGetKernelArgInfo");
    return value;
}

template <class T>
T group_value(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name) {
    T value{};
    check(clGetKernelWorkGroupInfo(kernel, device, name, sizeof value, &value, nullptr),
          "clGetKernelWorkGroupInfo");
    return value;
}

Parameter parameter_at(cl_kernel kernel, cl_uint index) {
    Parameter parameter(
        argument_value<std::array<char, 512>>(kernel, index, CL_KERNEL_ARG_TYPE_NAME).data());
    if (argument_value<cl_uint>(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER) ==
        CL_KERNEL_ARG_ADDRESS_LOCAL)
        parameter.kind = Parameter::Kind::shared_pointer;
    parameter.read_only =
        parameter.kind == Parameter::Kind::image
            ? argument_value<cl_uint>(kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER) ==
                  CL_KERNEL_ARG_ACCESS_READ_ONLY
            : (argument_value<cl_bitfield>(kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER) &
               CL_KERNEL_ARG_TYPE_CONST) != 0;
    if (parameter.read_only && parameter.kind == Parameter::Kind::pointer)
        parameter.type.insert(0, "const ");
    // A vector of three takes the room of four.
    if (parameter.lanes == 3) parameter.bytes = 4 * parameter.scalar_bytes;
    return parameter;
}

std::string kernel_names(cl_program program) {
    std::size_t size = 0;
    clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, 0, nullptr, &size);
    std::vector<char> names(size + 1);
    clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, size, names.data(), nullptr);
    return names.data();
}

}  // namespace

NativeProgram::NativeProgram(const Device& device, ProgramHandle program,
                             const compute::ProgramSource& source)
    : program_(std::move(program)) {
    // The default is OpenCL C 1.2, which lacks such things as images that are read and written.
    const std::string options = "-w -cl-kernel-arg-info";
    const std::optional<std::string> log = build_errors(program_.get(), device.id(), options);
    const int version = version_of(device.id());
    if (log && (version < 20 ||
                build_errors(program_.get(), device.id(),
                             options + (version < 30 ? " -cl-std=CL2.0" : " -cl-std=CL3.0"))))
        bad_input("{}", source.explain(*log, false));
    for (const compute::NativeKernel& line : source.natives)
        entries_.push_back(entry_for(device, line));
    for (const Entry& entry : entries_) {
        if (!sampler_ &&
            std::ranges::count(entry.parameters, Parameter::Kind::sampler, &Parameter::kind) > 0)
            sampler_ =
                decltype(sampler_)(checked("clCreateSampler", clCreateSampler, device.context(),
                                           CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST));
    }
}

NativeProgram::Entry NativeProgram::entry_for(const Device& device,
                                              const compute::NativeKernel& line) const {
    const std::string all = kernel_names(program_.get());
    std::vector<std::string> names;
    for (const std::string_view name : split(all, ';')) names.emplace_back(name);
    if (std::ranges::count(names, line.function) == 0)
        line.refuse(-1, fmt::format("the file has no kernel '{}'{}", line.function,
                                    suggestion(line.function, names)));
    Entry entry{line};
    const Kernel to_ask(
        checked("clCreateKernel", clCreateKernel, program_.get(), line.function.c_str()));
    cl_kernel kernel = to_ask.get();
    cl_uint count = 0;
    check(clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, nullptr),
          "clGetKernelInfo");
    for (cl_uint index = 0; index < count; ++index)
        entry.parameters.push_back(parameter_at(kernel, index));
    check_signature(line, entry.parameters);
    entry.most_items = device.info().max_items;
    entry.required_block =
        group_value<compute::Sides>(kernel, device.id(), CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
    const auto used = group_value<cl_ulong>(kernel, device.id(), CL_KERNEL_LOCAL_MEM_SIZE);
    entry.spare_shared_bytes =
        device.info().shared_bytes - std::min<std::size_t>(used, device.info().shared_bytes);
    return entry;
}

void NativeProgram::enqueue(cl_command_queue queue, const compute::NativeLaunch& launch,
                            cl_event* event) const {
    const Entry& entry = entries_[launch.kernel];
    const compute::LaunchShape& shape = launch.shape;
    const bool is_required = entry.required_block[0] > 0;
    // As in a program of the user's own, the range is then exact, and the driver picks the groups.
    const bool is_free = !is_required && shape.block.empty() && shape.grid.empty();
    const compute::Sides block = is_free ? compute::Sides{1, 1, 1}
                                 : is_required && shape.block.empty()
                                     ? entry.required_block
                                     : shape.block_sides(entry.line, entry.most_items);
    if (is_required && block != entry.required_block)
        entry.line.refuse(-1, "block= differs from the kernel's reqd_work_group_size");
    const auto locals =
        std::ranges::count(entry.parameters, Parameter::Kind::shared_pointer, &Parameter::kind);
    if (std::cmp_greater(locals * shape.shared_bytes, entry.spare_shared_bytes))
        entry.line.refuse(-1, fmt::format("shared= asks for {} bytes, and this device has {} left",
                                          locals * shape.shared_bytes, entry.spare_shared_bytes));

    const auto is_svm = [](const auto& argument) {
        return argument.memory.kind == compute::Memory::Kind::pointer;
    };
    std::vector<bool> svm;
    std::ranges::transform(launch.arguments, std::back_inserter(svm), is_svm);
    Kernel& own = entry.kernels[svm];
    if (!own)
        own = Kernel(
            checked("clCreateKernel", clCreateKernel, program_.get(), entry.line.function.c_str()));
    cl_kernel kernel = own.get();
    auto argument = launch.arguments.begin();
    for (cl_uint index = 0; index < entry.parameters.size(); ++index) {
        const Parameter& parameter = entry.parameters[index];
        if (parameter.kind == Parameter::Kind::shared_pointer) {
            check(clSetKernelArg(kernel, index, std::max(shape.shared_bytes, 4), nullptr),
                  "clSetKernelArg");
            continue;
        }
        if (parameter.kind == Parameter::Kind::sampler) {
            const void* sampler = sampler_.get();
            check(clSetKernelArg(kernel, index, sizeof sampler, static_cast<const void*>(&sampler)),
                  "clSetKernelArg");
            continue;
        }
        void* const& handle = argument->memory.handle;
        check(parameter.kind == Parameter::Kind::value
                  ? clSetKernelArg(kernel, index, parameter.bytes,
                                   bytes_of(argument->numbers, parameter).data())
              : is_svm(*argument) ? clSetKernelArgSVMPointer(kernel, index, handle)
                                  : clSetKernelArg(kernel, index, sizeof handle, &handle),
              "clSetKernelArg");
        ++argument;
    }
    compute::Sides items =
        shape.groups(entry.line, block,
                     shape.block.empty() ? is_required && block[1] == 1 : shape.block.size() == 1);
    std::ranges::transform(items, block, items.begin(), std::multiplies());
    if (std::ranges::count(items, 0) > 0)
        return check(clEnqueueMarkerWithWaitList(queue, 0, nullptr, event),
                     "clEnqueueMarkerWithWaitList");
    check(clEnqueueNDRangeKernel(queue, kernel, 3, nullptr, items.data(),
                                 is_free ? nullptr : block.data(), 0, nullptr, event),
          "clEnqueueNDRangeKernel of " + entry.line.function);
}

}  // namespace baton::backends::opencl
