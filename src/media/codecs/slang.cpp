// Vulkan GLSL to SPIR-V by glslang, and from that to OpenGL's GLSL by SPIRV-Cross.
#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/resource_limits_c.h>
#include <spirv_cross/spirv_cross_c.h>

#include <algorithm>
#include <memory>
#include <span>
#include <utility>

#include "core/error.hpp"
#include "core/slang_module.hpp"
#include "core/text.hpp"

namespace baton {
namespace {

/// Empty if the text is refused, and then `log` says why.
std::vector<SpvId> to_spirv(const std::string& text, bool is_vertex, std::string& log) {
    [[maybe_unused]] static const int started = glslang_initialize_process();
    glslang_input_t input{};
    input.language = GLSLANG_SOURCE_GLSL;
    input.stage = is_vertex ? GLSLANG_STAGE_VERTEX : GLSLANG_STAGE_FRAGMENT;
    input.client = GLSLANG_CLIENT_VULKAN;
    input.client_version = GLSLANG_TARGET_VULKAN_1_0;
    input.target_language = GLSLANG_TARGET_SPV;
    input.target_language_version = GLSLANG_TARGET_SPV_1_0;
    input.code = text.c_str();
    input.default_version = 450;
    input.default_profile = GLSLANG_NO_PROFILE;
    input.messages =
        static_cast<glslang_messages_t>(GLSLANG_MSG_SPV_RULES_BIT | GLSLANG_MSG_VULKAN_RULES_BIT);
    input.resource = glslang_default_resource();
    const std::unique_ptr<glslang_shader_t, void (*)(glslang_shader_t*)> shader(
        glslang_shader_create(&input), glslang_shader_delete);
    if (glslang_shader_preprocess(shader.get(), &input) == 0 ||
        glslang_shader_parse(shader.get(), &input) == 0) {
        log = glslang_shader_get_info_log(shader.get());
        return {};
    }
    const std::unique_ptr<glslang_program_t, void (*)(glslang_program_t*)> program(
        glslang_program_create(), glslang_program_delete);
    glslang_program_add_shader(program.get(), shader.get());
    if (glslang_program_link(program.get(), input.messages) == 0) {
        log = glslang_program_get_info_log(program.get());
        return {};
    }
    glslang_spv_options_t options{};
    options.generate_debug_info = options.disable_optimizer = true;
    glslang_program_SPIRV_generate_with_options(program.get(), input.stage, &options);
    std::vector<SpvId> words(glslang_program_SPIRV_get_size(program.get()));
    glslang_program_SPIRV_get(program.get(), words.data());
    return words;
}

class Translator {
public:
    explicit Translator(const std::vector<SpvId>& words) {
        spvc_context context = nullptr;
        spvc_context_create(&context);
        context_.reset(context);
        spvc_parsed_ir parsed = nullptr;
        spvc_set used = nullptr;
        check(spvc_context_parse_spirv(context, words.data(), words.size(), &parsed));
        check(spvc_context_create_compiler(context, SPVC_BACKEND_GLSL, parsed,
                                           SPVC_CAPTURE_MODE_TAKE_OWNERSHIP, &compiler_));
        check(spvc_compiler_get_active_interface_variables(compiler_, &used));
        check(spvc_compiler_create_shader_resources_for_active_variables(compiler_, &resources_,
                                                                         used));
        check(spvc_compiler_set_enabled_interface_variables(compiler_, used));
    }

    SlangStage run(bool is_vertex, std::vector<std::string>& samplers) {
        for (const spvc_resource_type kind :
             {SPVC_RESOURCE_TYPE_STORAGE_BUFFER, SPVC_RESOURCE_TYPE_STORAGE_IMAGE,
              SPVC_RESOURCE_TYPE_SEPARATE_IMAGE}) {
            if (!all(kind).empty())
                bad_input("'{}' is no sampler2D and no uniform block", all(kind)[0].name);
        }
        for (const spvc_resource_type kind :
             {SPVC_RESOURCE_TYPE_UNIFORM_BUFFER, SPVC_RESOURCE_TYPE_PUSH_CONSTANT})
            for (const spvc_reflected_resource& block : all(kind)) take_block(block);
        for (const spvc_reflected_resource& sampler : all(SPVC_RESOURCE_TYPE_SAMPLED_IMAGE)) {
            const auto unit =
                static_cast<unsigned>(std::ranges::find(samplers, sampler.name) - samplers.begin());
            if (unit == samplers.size()) samplers.emplace_back(sampler.name);
            spvc_compiler_set_decoration(compiler_, sampler.id, SpvDecorationBinding, unit);
            spvc_compiler_set_name(compiler_, sampler.id,
                                   fmt::format("bt_sampler_{}", unit).c_str());
        }
        // The stages meet by location, and some drivers want the names to agree as well.
        name_by_location(SPVC_RESOURCE_TYPE_STAGE_INPUT,
                         is_vertex ? "bt_corner_{}" : "bt_varying_{}");
        name_by_location(SPVC_RESOURCE_TYPE_STAGE_OUTPUT,
                         is_vertex ? "bt_varying_{}" : "bt_result");
        for (const std::string_view line : split(compile(), '\n'))
            made_.code += rewritten(line) + "\n";
        return std::move(made_);
    }

private:
    void check(spvc_result result) const {
        if (result != SPVC_SUCCESS)
            bad_input("SPIRV-Cross: {}", spvc_context_get_last_error_string(context_.get()));
    }

    [[nodiscard]] std::span<const spvc_reflected_resource> all(spvc_resource_type kind) const {
        const spvc_reflected_resource* first = nullptr;
        std::size_t count = 0;
        check(spvc_resources_get_resource_list_for_type(resources_, kind, &first, &count));
        return {first, count};
    }

    void name_by_location(spvc_resource_type kind, std::string_view pattern) const {
        for (const spvc_reflected_resource& each : all(kind)) {
            const unsigned location =
                spvc_compiler_get_decoration(compiler_, each.id, SpvDecorationLocation);
            spvc_compiler_set_name(compiler_, each.id,
                                   fmt::format(fmt::runtime(pattern), location).c_str());
        }
    }

    /// The block becomes a plain variable, whose members the caller assigns.
    void take_block(const spvc_reflected_resource& block) {
        const std::string name = fmt::format("bt_block_{}", block.id);
        const spvc_buffer_range* first = nullptr;
        std::size_t count = 0;
        check(spvc_compiler_get_active_buffer_ranges(compiler_, block.id, &first, &count));
        spvc_type whole = spvc_compiler_get_type_handle(compiler_, block.base_type_id);
        for (const spvc_buffer_range& used : std::span(first, count)) {
            spvc_type type = spvc_compiler_get_type_handle(
                compiler_, spvc_type_get_member_type(whole, used.index));
            const std::string member =
                spvc_compiler_get_member_name(compiler_, block.base_type_id, used.index);
            const spvc_basetype base = spvc_type_get_basetype(type);
            if (base == SPVC_BASETYPE_STRUCT || spvc_type_get_num_array_dimensions(type) > 0)
                bad_input("the uniform '{}' is a struct or an array", member);
            const unsigned rows = spvc_type_get_vector_size(type);
            const unsigned columns = spvc_type_get_columns(type);
            const std::string scalar = base == SPVC_BASETYPE_INT32    ? "int"
                                       : base == SPVC_BASETYPE_UINT32 ? "uint"
                                                                      : "float";
            const std::string own = fmt::format("bt_member_{}", used.index);
            spvc_compiler_set_member_name(compiler_, block.base_type_id, used.index, own.c_str());
            made_.uniforms.push_back(
                {member,
                 columns > 1 ? fmt::format("mat{}x{}", columns, rows)
                 : rows == 1
                     ? scalar
                     : fmt::format("{}vec{}", scalar == "float" ? "" : scalar.substr(0, 1), rows),
                 static_cast<int>(rows * columns), fmt::format("{}.{}", name, own)});
        }
        spvc_compiler_set_name(compiler_, block.id, name.c_str());
    }

    [[nodiscard]] std::string_view compile() const {
        spvc_compiler_options options = nullptr;
        check(spvc_compiler_create_compiler_options(compiler_, &options));
        spvc_compiler_options_set_uint(options, SPVC_COMPILER_OPTION_GLSL_VERSION, 450);
        spvc_compiler_options_set_bool(options, SPVC_COMPILER_OPTION_GLSL_ES, SPVC_FALSE);
        for (const spvc_compiler_option on :
             {SPVC_COMPILER_OPTION_GLSL_EMIT_UNIFORM_BUFFER_AS_PLAIN_UNIFORMS,
              SPVC_COMPILER_OPTION_EMIT_LINE_DIRECTIVES,
              SPVC_COMPILER_OPTION_FORCE_ZERO_INITIALIZED_VARIABLES})
            spvc_compiler_options_set_bool(options, on, SPVC_TRUE);
        check(spvc_compiler_install_compiler_options(compiler_, options));
        const char* text = nullptr;
        check(spvc_compiler_compile(compiler_, &text));
        return text;
    }

    static std::string rewritten(std::string_view line) {
        if (line.starts_with("#version") || line.starts_with("#extension")) return "";
        if (line == "void main()") return "void bt_main()";
        const std::vector<std::string_view> all = words(line);
        if (all.size() < 3 || line.starts_with(' ') || !line.ends_with(';'))
            return std::string(line);
        const std::string_view type = all[all.size() - 2];
        const std::string_view name = all.back().substr(0, all.back().size() - 1);
        if (name.starts_with("bt_block_")) return fmt::format("{} {};", type, name);
        if (name.starts_with("bt_corner_"))
            return fmt::format("{0} {1} = {0}(vec4(BT_CORNER, 0.0, 1.0));", type, name);
        return std::string(line);
    }

    std::unique_ptr<spvc_context_s, void (*)(spvc_context)> context_{nullptr, spvc_context_destroy};
    spvc_compiler compiler_ = nullptr;
    spvc_resources resources_ = nullptr;
    SlangStage made_;
};

std::vector<SpvId> without_lines(const std::vector<SpvId>& words) {
    constexpr std::size_t header = 5;
    std::vector<SpvId> kept(words.begin(), words.begin() + header);
    for (auto at = words.begin() + header; at != words.end(); at += *at >> SpvWordCountShift) {
        if ((*at & SpvOpCodeMask) != SpvOpLine)
            kept.insert(kept.end(), at, at + (*at >> SpvWordCountShift));
    }
    return kept;
}

bool is_loop_head(std::string_view line) {
    line = trim(line);
    return line.starts_with("for (") || line.starts_with("while (") ||
           line.starts_with("} while (");
}

/// With line numbers, SPIRV-Cross writes every loop as `for (;;)`, which drivers compile badly. So
/// the code comes from a translation without them, and only its loops' lines from one with them.
SlangStage with_lines_of_loops(const std::vector<SpvId>& words, bool is_vertex,
                               std::vector<std::string>& samplers) {
    SlangStage made = Translator(without_lines(words)).run(is_vertex, samplers);
    const std::string plain = std::exchange(made.code, {});
    const std::vector<std::string_view> lines = split(plain, '\n');
    std::vector<std::string_view> places;
    const std::string numbered = std::ranges::any_of(lines, is_loop_head)
                                     ? Translator(words).run(is_vertex, samplers).code
                                     : "";
    // A loop's own line is the first one after its head.
    std::size_t heads = 0;
    for (const std::string_view line : split(numbered, '\n')) {
        if (trim(line).starts_with("#line")) places.resize(heads, line);
        heads += is_loop_head(line) ? 1 : 0;
    }
    for (std::size_t loop = 0; const std::string_view line : lines) {
        if (is_loop_head(line) && loop < places.size())
            made.code.append(places[loop++]).append("\n");
        made.code.append(line).append("\n");
    }
    return made;
}

SlangStage translate(const std::string& text, bool is_vertex, std::vector<std::string>& samplers) {
    SlangStage refusal;
    const std::vector<SpvId> words = to_spirv(text, is_vertex, refusal.log);
    try {
        return words.empty() ? refusal : with_lines_of_loops(words, is_vertex, samplers);
    } catch (const Error& error) {
        refusal.log = "error: " + error.cause();
        return refusal;
    }
}

}  // namespace

BATON_MODULE(SlangModule){translate};

}  // namespace baton
