// A user's compute shader, whose uniforms, images and blocks take a launch's arguments by name.
#pragma once

#include "device/compute/device.hpp"
#include "device/gl/bindings.hpp"

namespace baton::backends::glsl {

/// One program for each of `ProgramSource::natives`. Throws at the user's lines.
std::vector<gl::Program> compile_native(const compute::ProgramSource& source);

/// Where a linked shader takes each argument. All its calls need the program's context.
class ShaderInterface {
public:
    /// Throws unless the arguments and the shader's inputs match.
    ShaderInterface(GLuint program, compute::NativeKernel line, std::string_view text);

    /// Sets the arguments, and gives the number of work-groups.
    compute::Sides bind(gl::Bindings& bindings, const compute::NativeLaunch& launch);

private:
    struct Input {
        enum class Kind { numbers, image, sampler, storage };
        Kind kind = Kind::numbers;
        int argument = 0;
        GLenum type = 0;
        GLint place = 0;   ///< A uniform's location, an offset in a uniform block, or a unit.
        GLint block = -1;  ///< The uniform block.
        GLint matrix_stride = 0;
    };
    struct UniformBlock {
        std::vector<std::byte> bytes;
        gl::Buffer buffer;
    };
    void add_uniform(GLuint index, std::string_view code);
    void add_storage_block(GLuint index);
    [[nodiscard]] int argument_named(std::string_view name) const;
    void set_numbers(const Input& input, std::span<const double> numbers);

    GLuint program_;
    compute::NativeKernel line_;
    std::vector<Input> inputs_;
    std::vector<UniformBlock> blocks_;
    compute::Sides local_size_{};
    /// The second filters, which a texture of whole numbers does not allow.
    std::array<gl::Sampler, 2> samplers_{gl::make_plain_sampler(), gl::make_plain_sampler()};
};

}  // namespace baton::backends::glsl
