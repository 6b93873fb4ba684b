#include "device/glsl/native_program.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/error.hpp"
#include "core/format.hpp"
#include "core/text.hpp"

namespace baton::backends::glsl {
namespace {

using Given = compute::NativeArgument::Kind;

struct UniformType {
    GLenum type;
    GLenum scalar;
    std::size_t rows;
    std::size_t columns = 1;
};
constexpr std::array<UniformType, 16> uniform_types{{
    {GL_FLOAT, GL_FLOAT, 1},
    {GL_FLOAT_VEC2, GL_FLOAT, 2},
    {GL_FLOAT_VEC3, GL_FLOAT, 3},
    {GL_FLOAT_VEC4, GL_FLOAT, 4},
    {GL_INT, GL_INT, 1},
    {GL_INT_VEC2, GL_INT, 2},
    {GL_INT_VEC3, GL_INT, 3},
    {GL_INT_VEC4, GL_INT, 4},
    {GL_UNSIGNED_INT, GL_UNSIGNED_INT, 1},
    {GL_UNSIGNED_INT_VEC2, GL_UNSIGNED_INT, 2},
    {GL_UNSIGNED_INT_VEC3, GL_UNSIGNED_INT, 3},
    {GL_UNSIGNED_INT_VEC4, GL_UNSIGNED_INT, 4},
    {GL_BOOL, GL_INT, 1},
    {GL_FLOAT_MAT2, GL_FLOAT, 2, 2},
    {GL_FLOAT_MAT3, GL_FLOAT, 3, 3},
    {GL_FLOAT_MAT4, GL_FLOAT, 4, 4},
}};

GLint resource_count(GLuint program, GLenum interface) {
    GLint count = 0;
    glGetProgramInterfaceiv(program, interface, GL_ACTIVE_RESOURCES, &count);
    return count;
}

GLint resource_value(GLuint program, GLenum interface, GLuint index, GLenum property) {
    GLint value = 0;
    glGetProgramResourceiv(program, interface, index, 1, &property, 1, nullptr, &value);
    return value;
}

/// "Block.values[0]" is called "values".
std::string resource_name(GLuint program, GLenum interface, GLuint index) {
    std::array<char, 1024> full{};
    glGetProgramResourceName(program, interface, index, full.size(), nullptr, full.data());
    std::string_view name = full.data();
    name = name.substr(0, name.find('['));
    return std::string(name.substr(name.rfind('.') + 1));
}

/// The text without line comments, and with only names and semicolons left.
std::string names_only(std::string_view text) {
    std::string code;
    for (const std::string_view line : split(text, '\n')) {
        for (const unsigned char c : line.substr(0, line.find("//")))
            code +=
                c == ';'
                    ? " ; "
                    : std::string(1, std::isalnum(c) != 0 || c == '_' ? static_cast<char>(c) : ' ');
        code += ' ';
    }
    return code;
}

/// The format in an image's layout qualifier, which OpenGL does not report; empty if it has none.
std::string declared_format(std::string_view code, std::string_view image) {
    for (const std::string_view statement : split(code, ';')) {
        const std::vector<std::string_view> parts = words(statement);
        if (parts.empty() || parts.back() != image || std::ranges::count(parts, "uniform") == 0)
            continue;
        for (const std::string_view word : parts) {
            const std::size_t digit = word.find_first_of("0123456789");
            if (word != image && digit != word.npos &&
                is_one_of(word.substr(0, digit), "r rg rgb rgba"))
                return std::string(word);
        }
    }
    return {};
}

}  // namespace

std::vector<gl::Program> compile_native(const compute::ProgramSource& source) {
    const std::size_t after_version = source.text.find('\n') + 1;
    std::vector<gl::Program> programs;
    std::string log(16000, '\0');
    for (const compute::NativeKernel& line : source.natives) {
        const std::string head =
            fmt::format("{}{}\n#line 2\n", source.text.substr(0, after_version),
                        line.function == "main" ? "" : "#define " + line.function + " main");
        const std::array parts{head.c_str(), source.text.c_str() + after_version};
        const Handle<GLuint, gl::detail::delete_shader> shader(glCreateShader(GL_COMPUTE_SHADER));
        glShaderSource(shader.get(), parts.size(), parts.data(), nullptr);
        glCompileShader(shader.get());
        GLint succeeded = GL_FALSE;
        glGetShaderiv(shader.get(), GL_COMPILE_STATUS, &succeeded);
        glGetShaderInfoLog(shader.get(), static_cast<GLsizei>(log.size()), nullptr, log.data());
        if (succeeded == GL_FALSE) bad_input("{}", source.explain(log.data(), false));
        const GLuint program = programs.emplace_back(glCreateProgram()).get();
        glProgramParameteri(program, GL_PROGRAM_BINARY_RETRIEVABLE_HINT, GL_TRUE);
        glAttachShader(program, shader.get());
        glLinkProgram(program);
        glGetProgramiv(program, GL_LINK_STATUS, &succeeded);
        glGetProgramInfoLog(program, static_cast<GLsizei>(log.size()), nullptr, log.data());
        if (succeeded == GL_FALSE)
            line.refuse(-1, fmt::format("the shader does not link with {} as its main function: {}",
                                        line.function, trim(log.data())));
        const ShaderInterface checked(program, line, source.text);
    }
    return programs;
}

ShaderInterface::ShaderInterface(GLuint program, compute::NativeKernel line, std::string_view text)
    : program_(program), line_(std::move(line)) {
    const std::string code = names_only(text);
    for (GLint index = 0; index < resource_count(program, GL_UNIFORM); ++index)
        add_uniform(index, code);
    for (GLint index = 0; index < resource_count(program, GL_SHADER_STORAGE_BLOCK); ++index)
        add_storage_block(index);
    for (GLint index = 0; index < resource_count(program, GL_UNIFORM_BLOCK); ++index) {
        const std::vector<std::byte> zeros(
            resource_value(program, GL_UNIFORM_BLOCK, index, GL_BUFFER_DATA_SIZE));
        blocks_.push_back({zeros, gl::make_buffer(zeros.size(), nullptr, GL_DYNAMIC_STORAGE_BIT)});
        glUniformBlockBinding(program, index, index);
    }
    // A compiler drops what is declared and not used, so only a name that is nowhere is a mistake.
    for (int i = 0; i < std::ssize(line_.arguments); ++i) {
        const std::string& name = line_.arguments[i].name;
        if (std::ranges::count(inputs_, i, &Input::argument) == 0 && !is_one_of(name, code))
            line_.refuse(i, fmt::format("the shader has nothing named '{0}'; GLSL takes arguments "
                                        "by name, as in 'NAME={0}'",
                                        name));
    }
    for (const GLenum filter : {GL_TEXTURE_MIN_FILTER, GL_TEXTURE_MAG_FILTER})
        glSamplerParameteri(samplers_[1].get(), filter, GL_LINEAR);
    for (const GLenum side : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T})
        glSamplerParameteri(samplers_[1].get(), side, GL_CLAMP_TO_EDGE);
    std::array<GLint, 3> size{};
    glGetProgramiv(program, GL_COMPUTE_WORK_GROUP_SIZE, size.data());
    std::ranges::copy(size, local_size_.begin());
}

int ShaderInterface::argument_named(std::string_view name) const {
    const auto found = std::ranges::find(line_.arguments, name, &compute::NativeArgument::name);
    return found == line_.arguments.end() ? -1 : static_cast<int>(found - line_.arguments.begin());
}

void ShaderInterface::add_uniform(GLuint index, std::string_view code) {
    const auto value = [&](GLenum property) {
        return resource_value(program_, GL_UNIFORM, index, property);
    };
    const std::string name = resource_name(program_, GL_UNIFORM, index);
    Input input{.argument = argument_named(name),
                .type = static_cast<GLenum>(value(GL_TYPE)),
                .place = value(GL_LOCATION),
                .block = value(GL_BLOCK_INDEX)};
    const auto* numbers = std::ranges::find(uniform_types, input.type, &UniformType::type);
    const bool is_numbers = numbers != uniform_types.end();
    if (input.argument < 0) {
        // One with a value of its own needs none. Nor does a block's member that is only declared.
        std::array<float, 16> initial{};
        if (is_numbers && input.block < 0) glGetUniformfv(program_, input.place, initial.data());
        const bool is_unused = input.block >= 0 && std::ranges::count(words(code), name) < 2;
        if (is_unused || initial != std::array<float, 16>{} || name.starts_with("gl_")) return;
        line_.refuse(
            -1,
            fmt::format("the shader's '{0}' gets no argument; add one, as in '{0}=VALUE'", name));
    }
    const compute::NativeArgument& argument = line_.arguments[input.argument];
    const auto require = [&](bool holds, const std::string& text) {
        if (!holds) line_.refuse(input.argument, fmt::format("the shader's '{}' {}", name, text));
    };
    require(value(GL_ARRAY_SIZE) == 1, "is an array; pass a buffer to a storage block");
    if (is_numbers) {
        const std::size_t count = numbers->rows * numbers->columns;
        require(argument.kind == Given::numbers && argument.count == count,
                fmt::format("takes {} number{}", count, count == 1 ? "" : "s"));
        require(numbers->scalar == GL_FLOAT || argument.format != Format::r32f,
                "takes ints; make the argument one, or cast it");
        if (input.block >= 0) input.place = value(GL_OFFSET);
        input.matrix_stride = value(GL_MATRIX_STRIDE);
        return inputs_.push_back(input);
    }
    const bool is_sampler = input.type == GL_SAMPLER_2D || input.type == GL_INT_SAMPLER_2D;
    require(is_sampler || input.type == GL_IMAGE_2D || input.type == GL_INT_IMAGE_2D ||
                input.type == GL_UNSIGNED_INT_IMAGE_2D,
            "has a type that baton cannot pass");
    require(argument.kind == Given::image, "takes a layer that has memory=image in its #bind line");
    std::string format = declared_format(code, name);
    if (format.ends_with("ui")) format.erase(format.size() - 2, 1);
    require(format.empty() || format == name_of(argument.format),
            fmt::format("has the format {}, and the layer {}; give its #bind line the same", format,
                        name_of(argument.format)));
    input.kind = is_sampler ? Input::Kind::sampler : Input::Kind::image;
    const auto unit = static_cast<GLint>(std::ranges::count(inputs_, input.kind, &Input::kind));
    glProgramUniform1i(program_, std::exchange(input.place, unit), unit);
    inputs_.push_back(input);
}

/// A block is known by its own name, or by a member's.
void ShaderInterface::add_storage_block(GLuint index) {
    const std::string name = resource_name(program_, GL_SHADER_STORAGE_BLOCK, index);
    int argument = argument_named(name);
    for (GLint member = 0; argument < 0 && member < resource_count(program_, GL_BUFFER_VARIABLE);
         ++member) {
        if (std::cmp_equal(resource_value(program_, GL_BUFFER_VARIABLE, member, GL_BLOCK_INDEX),
                           index))
            argument = argument_named(resource_name(program_, GL_BUFFER_VARIABLE, member));
    }
    if (argument < 0)
        line_.refuse(
            -1, fmt::format("the shader's block '{0}' gets no argument; add one, as in '{0}=src'",
                            name));
    const Given kind = line_.arguments[argument].kind;
    if (kind != Given::layer && kind != Given::array)
        line_.refuse(
            argument,
            fmt::format("the shader's block '{}' takes a buffer, or a layer without memory=image",
                        name));
    glShaderStorageBlockBinding(program_, index, index);
    inputs_.push_back(
        {.kind = Input::Kind::storage, .argument = argument, .place = static_cast<GLint>(index)});
}

void ShaderInterface::set_numbers(const Input& input, std::span<const double> numbers) {
    const UniformType& type = *std::ranges::find(uniform_types, input.type, &UniformType::type);
    std::array<GLfloat, 16> floats{};
    std::array<GLint, 16> ints{};
    std::ranges::transform(numbers, floats.begin(),
                           [](double each) { return static_cast<float>(each); });
    if (type.scalar != GL_FLOAT)
        std::ranges::transform(numbers, ints.begin(),
                               [](double each) { return static_cast<int>(each); });
    if (input.block >= 0) {
        const auto words =
            type.scalar == GL_FLOAT ? std::bit_cast<std::array<GLint, 16>>(floats) : ints;
        for (std::size_t column = 0; column < type.columns; ++column)
            std::memcpy(&blocks_[input.block].bytes[input.place + column * input.matrix_stride],
                        &words[column * type.rows], 4 * type.rows);
    } else if (type.columns > 1) {
        std::array{glUniformMatrix2fv, glUniformMatrix3fv, glUniformMatrix4fv}[type.rows - 2](
            input.place, 1, GL_FALSE, floats.data());
    } else if (type.scalar == GL_FLOAT) {
        std::array{glUniform1fv, glUniform2fv, glUniform3fv, glUniform4fv}[type.rows - 1](
            input.place, 1, floats.data());
    } else if (type.scalar == GL_INT) {
        std::array{glUniform1iv, glUniform2iv, glUniform3iv, glUniform4iv}[type.rows - 1](
            input.place, 1, ints.data());
    } else {
        std::array{glUniform1uiv, glUniform2uiv, glUniform3uiv, glUniform4uiv}[type.rows - 1](
            input.place, 1, std::bit_cast<std::array<GLuint, 16>>(ints).data());
    }
}

compute::Sides ShaderInterface::bind(gl::Bindings& bindings, const compute::NativeLaunch& launch) {
    if (!launch.shape.block.empty() && launch.shape.block_sides(line_, 1 << 20) != local_size_)
        line_.refuse(-1, "block= differs from the shader's local size, and can be left out");
    const compute::Sides groups = launch.shape.groups(line_, local_size_, local_size_[1] == 1);
    for (GLuint side = 0; side < groups.size(); ++side) {
        GLint most = 0;
        glGetIntegeri_v(GL_MAX_COMPUTE_WORK_GROUP_COUNT, side, &most);
        if (std::cmp_greater(groups[side], most))
            line_.refuse(
                -1,
                fmt::format("the grid has a side of {} work-groups, and this driver's limit is {}",
                            groups[side], most));
    }
    bindings.program(program_);
    for (const Input& input : inputs_) {
        const compute::NativeLaunch::Argument& argument = launch.arguments[input.argument];
        const auto name =
            static_cast<GLuint>(reinterpret_cast<std::uintptr_t>(argument.memory.handle));
        const Format format = line_.arguments[input.argument].format;
        if (input.kind == Input::Kind::numbers) set_numbers(input, argument.numbers);
        if (input.kind == Input::Kind::storage) bindings.storage(input.place, name);
        if (input.kind == Input::Kind::image) bindings.image(input.place, name, format);
        if (input.kind == Input::Kind::sampler)
            bindings.texture(input.place, GL_TEXTURE_2D, name,
                             samplers_[channel_of(format) == Channel::whole ? 0 : 1].get());
    }
    for (GLuint index = 0; index < blocks_.size(); ++index) {
        const UniformBlock& block = blocks_[index];
        glNamedBufferSubData(block.buffer.get(), 0, std::ssize(block.bytes), block.bytes.data());
        bindings.uniforms(index, block.buffer.get());
    }
    return groups;
}

}  // namespace baton::backends::glsl
