#include "compiler/effect/mpv_file.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>

#include "core/error.hpp"
#include "core/format.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"

namespace baton::effect {
namespace {

/// A line that starts with "//!".
struct Command {
    std::string name;
    std::vector<std::string> words;
    Location at;

    /// Throws unless it has from `least` to `most` words.
    const std::vector<std::string>& expect(std::size_t least, std::size_t most) const {
        if (words.size() < least || words.size() > most)
            error_at(at, "{} takes {} {}", name,
                     least == most ? std::to_string(least) : fmt::format("{} to {}", least, most),
                     most == 1 ? "word" : "words");
        return words;
    }
    [[nodiscard]] const std::string& word() const { return expect(1, 1)[0]; }
    /// It goes into the shader's text.
    [[nodiscard]] std::string identifier(const std::string& text) const {
        const auto allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
        if (text.size() > 200 || text[0] <= '9' || !std::ranges::all_of(text, allowed))
            error_at(at, "'{}' is not a name that GLSL allows", text);
        return text;
    }
    [[nodiscard]] double number(std::size_t index = 0) const {
        const std::optional<double> found =
            index < words.size() ? to_number(words[index]) : std::nullopt;
        if (!found) error_at(at, "{} needs a number", name);
        return *found;
    }
    [[nodiscard]] int whole(std::size_t index, int most) const {
        const double found = number(index);
        if (found < 1 || found > most) error_at(at, "{} needs numbers from 1 to {}", name, most);
        return static_cast<int>(found);
    }
};

/// Commands, and the text that follows them.
struct Section {
    std::vector<Command> commands{};
    std::string body{};
    int body_line = 0;
};

std::vector<Section> sections_of(const std::shared_ptr<const Source>& source) {
    std::vector<Section> sections;
    int number = 0;
    for (const std::string_view line : split(source->text, '\n')) {
        ++number;
        if (!trim(line).starts_with("//!")) {
            if (!sections.empty()) sections.back().body.append(line).append("\n");
            continue;
        }
        const Location at{source, number, 1};
        if (sections.empty() || !sections.back().body.empty()) sections.emplace_back();
        if (sections.size() > 4 * limits::shader_passes) error_at(at, "there are too many blocks");
        const std::vector<std::string_view> all = words(trim(line).substr(3));
        if (!all.empty())
            sections.back().commands.push_back(
                {std::string(all[0]), {all.begin() + 1, all.end()}, at});
        sections.back().body_line = number + 1;
    }
    std::erase_if(sections, [](const Section& each) { return each.commands.empty(); });
    return sections;
}

[[noreturn]] void unknown_command(const Command& command, std::string_view known) {
    const std::vector<std::string_view> names = words(known);
    error_at(command.at, "this block has no command {}{}", command.name,
             suggestion(command.name, {names.begin(), names.end()}));
}

void read_hook(const Section& section, MpvFile& file) {
    MpvFile::Hook& hook = file.hooks.emplace_back(MpvFile::Hook{section.commands[0].at});
    for (const Command& command : section.commands) {
        const std::string& name = command.name;
        if (is_one_of(name, "HOOK BIND")) {
            (name == "HOOK" ? hook.points : hook.binds)
                .push_back(command.identifier(command.word()));
        } else if (name == "SAVE") {
            hook.save = command.identifier(command.word());
        } else if (is_one_of(name, "WIDTH HEIGHT WHEN")) {
            auto& formula = name == "WHEN" ? hook.when : hook.size.at(name == "WIDTH" ? 0 : 1);
            formula.words = command.expect(1, 64);
            formula.at = command.at;
        } else if (name == "COMPONENTS") {
            hook.components = command.whole(0, 4);
        } else if (name == "OFFSET") {
            hook.aligns = command.expect(1, 2)[0] == "ALIGN";
            if (!hook.aligns) hook.offset = {command.number(0), command.number(1)};
        } else if (name == "COMPUTE") {
            hook.block = {command.whole(0, 1024), command.whole(1, 1024)};
            hook.threads = command.words.size() > 2
                               ? Size{command.whole(2, 1024), command.whole(3, 1024)}
                               : hook.block;
        } else if (name != "DESC") {
            unknown_command(command,
                            "HOOK BIND SAVE DESC WIDTH HEIGHT WHEN COMPONENTS OFFSET COMPUTE");
        } else if (file.description.empty()) {
            file.description = join(command.words, " ");
        }
    }
    if (hook.points.empty()) error_at(hook.at, "this block has no //!HOOK");
    hook.code = {file.source->path, std::string(section.body_line - 1, '\n') + section.body};
}

std::vector<std::byte> from_hex(const Section& section) {
    std::string digits = section.body;
    std::erase_if(digits, [](unsigned char c) { return c <= ' '; });
    std::vector<std::byte> bytes(digits.size() / 2);
    for (std::size_t i = 0; i < bytes.size(); ++i) {
        unsigned value = 0;
        const char* const end = digits.data() + 2 * i + 2;
        if (std::from_chars(end - 2, end, value, 16).ptr != end)
            error_at({section.commands[0].at.source, section.body_line, 1},
                     "a texture's data must be hexadecimal digits");
        bytes[i] = static_cast<std::byte>(value);
    }
    return bytes;
}

/// `format` is such as "rgba16f".
Image picture_of(const Section& section, const Command& format, Size size) {
    const std::string& name = format.word();
    const std::size_t channels = std::min(name.find_first_of("123456789"), name.size());
    const std::string_view depth = std::string_view(name).substr(channels);
    if (!is_one_of(name.substr(0, channels), "r rg rgb rgba") ||
        !is_one_of(depth, "8 16 16f 16hf 32f"))
        error_at(format.at,
                 "baton reads r, rg, rgb and rgba, each with 8, 16, 16f, 16hf or 32f; not '{}'",
                 name);
    const std::vector<std::byte> bytes = from_hex(section);
    const std::size_t values = size.area() * channels;
    // For 16f, mpv's manual has the data as floats, and libplacebo's as halves.
    const std::size_t each = depth == "8"                                                       ? 1
                             : depth == "32f" || (depth == "16f" && bytes.size() == 4 * values) ? 4
                                                                                                : 2;
    if (bytes.size() != each * values)
        error_at(format.at, "a texture of this size and format has {} bytes, not {}", each * values,
                 bytes.size());
    Image image = Image::zeroed(size, Format::rgba32f);
    image.format.space = data_space;
    image.format.top_row_first = true;
    std::vector<float> floats(4 * size.area());
    for (std::size_t i = 3; i < floats.size(); i += 4) floats[i] = 1;
    for (std::size_t i = 0; i < values; ++i) {
        std::uint32_t bits = 0;
        std::memcpy(&bits, &bytes[i * each], each);
        floats[i / channels * 4 + i % channels] =
            each == 4              ? std::bit_cast<float>(bits)
            : depth.ends_with('f') ? from_half(static_cast<std::uint16_t>(bits))
                                   : static_cast<float>(bits) / (each == 1 ? 255.0F : 65535.0F);
    }
    std::memcpy(image.pixels.data(), floats.data(), image.pixels.size());
    return image;
}

MpvFile::Picture read_picture(const Section& section) {
    const Command& first = section.commands[0];
    MpvFile::Picture picture{first.identifier(first.word()), nullptr, {.linear = false}};
    Size size;
    const Command* format = nullptr;
    for (const Command& command : section.commands) {
        if (command.name == "SIZE") {
            if (command.expect(1, 3).size() != 2)
                error_at(command.at, "baton has no {}D textures for mpv's shaders",
                         command.words.size());
            size = {command.whole(0, limits::picture_side), command.whole(1, limits::picture_side)};
        } else if (command.name == "FORMAT") {
            format = &command;
        } else if (command.name == "FILTER") {
            picture.sampling.linear = command.word() == "LINEAR";
        } else if (command.name == "BORDER") {
            using enum Sampling::Wrap;
            picture.sampling.wrap = command.word() == "REPEAT"   ? repeat
                                    : command.word() == "MIRROR" ? mirror
                                                                 : edge;
        } else if (command.name == "STORAGE") {
            error_at(command.at, "baton does not run textures that a shader writes itself");
        } else if (command.name != "TEXTURE") {
            unknown_command(command, "TEXTURE SIZE FORMAT FILTER BORDER");
        }
    }
    if (size.empty() || format == nullptr)
        error_at(first.at, "a texture needs a SIZE and a FORMAT");
    picture.pixels = std::make_shared<const Image>(picture_of(section, *format, size));
    return picture;
}

MpvFile::Parameter read_parameter(const Section& section) {
    const Command& first = section.commands[0];
    // Any of them may be in a size, or be read by a later file's step.
    MpvFile::Parameter made{
        {.name = first.identifier(first.word()), .at = first.at, .is_size = true}, "float"};
    Binding& binding = made.binding;
    bool is_enumeration = false;
    for (const Command& command : section.commands) {
        if (command.name == "DESC") {
            binding.tooltip = join(command.words, " ");
        } else if (is_one_of(command.name, "MINIMUM MAXIMUM")) {
            (command.name == "MINIMUM" ? binding.min : binding.max) = command.number();
        } else if (command.name == "TYPE") {
            const std::string& last = command.expect(1, 3).back();
            if (!is_one_of(last, "float int uint DEFINE ENUM"))
                error_at(command.at, "a parameter is a float, an int, a uint or a DEFINE");
            made.type = is_one_of(last, "float uint") ? last : "int";
            made.is_baked = std::ranges::any_of(command.words, [](const std::string& word) {
                return is_one_of(word, "DEFINE CONSTANT");
            });
            is_enumeration = command.words[0] == "ENUM";
        } else if (command.name != "PARAM") {
            unknown_command(command, "PARAM DESC TYPE MINIMUM MAXIMUM");
        }
    }
    if (made.type != "float") binding.type.scalar = Type::Scalar::integer;
    std::vector<std::string> values;
    for (const std::string_view line : split(section.body, '\n')) {
        if (const std::string_view value = trim(line.substr(0, line.find("//"))); !value.empty())
            values.emplace_back(value);
    }
    if (values.empty()) error_at(first.at, "a parameter's value must follow its commands");
    for (int i = 0; is_enumeration && i < std::ssize(values); ++i)
        binding.labels[i] = first.identifier(values[i]);
    if (is_enumeration)
        std::tie(binding.min, binding.max) = std::pair(0, static_cast<double>(values.size() - 1));
    binding.initial = {is_enumeration ? 0 : Command{"PARAM", values, first.at}.number()};
    return made;
}

}  // namespace

MpvFile read_mpv_file(const std::shared_ptr<const Source>& source) {
    MpvFile file{source};
    for (const Section& section : sections_of(source)) {
        const Command& first = section.commands[0];
        if (first.name == "BUFFER")
            error_at(first.at, "baton does not run shaders with a BUFFER block");
        if (first.name == "TEXTURE") {
            file.pictures.push_back(read_picture(section));
        } else if (first.name == "PARAM") {
            file.parameters.push_back(read_parameter(section));
        } else {
            read_hook(section, file);
        }
        if (file.hooks.size() > limits::shader_passes)
            error_at(first.at, "the limit is {} passes", limits::shader_passes);
    }
    return file;
}

}  // namespace baton::effect
