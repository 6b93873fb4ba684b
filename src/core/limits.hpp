// The sizes beyond which input is refused. Each is checked before anything is allocated for it.
#pragma once

#include <cstddef>
#include <cstdint>

namespace baton::limits {

constexpr int picture_side = 16384;
constexpr std::size_t text_bytes = std::size_t{1} << 20U;     ///< Effects and presets.
constexpr std::size_t lut_bytes = std::size_t{128} << 20U;    ///< Holds a 129-point cube.
constexpr std::size_t file_bytes = std::size_t{2047} << 20U;  ///< Pictures and models.
constexpr int include_depth = 16;
constexpr int nesting = 200;  ///< Brackets, macro calls and #if expressions.
constexpr std::size_t effect_tokens = 200'000;
constexpr int syntax_depth = 700;  ///< Nesting that also counts else-if, unary and `=`.
constexpr int tree_depth = 1500;   ///< Nesting through every call.
constexpr std::int64_t inlined_nodes = 1'000'000;  ///< Nodes of a block, with calls inlined.
constexpr std::int64_t local_bytes = 256 << 10;    ///< All of an effect's variables together.
constexpr std::int64_t object_bytes = 1 << 20;     ///< One type or constant table.
constexpr std::int64_t loop_iterations = 1 << 20;  ///< In one block, for each pixel or point.
constexpr std::int64_t shared_loop_iterations = 1 << 26;  ///< Over all of a layer, if that is more.
constexpr int levels = 15;
constexpr std::size_t chain_steps = 64;
constexpr std::size_t chain_stages = 1024;     ///< Iterations count as three at most.
constexpr std::size_t shader_passes = 256;     ///< Of other people's shaders, in one effect.
constexpr std::size_t shader_samplers = 32;    ///< OpenGL promises 16, and current drivers have 32.
constexpr std::size_t shader_uniforms = 1000;  ///< OpenGL promises 1024 words.
constexpr std::size_t shader_bytes = std::size_t{8} << 20U;  ///< One shader, with its includes.
constexpr std::size_t shader_tokens = 800'000;  ///< One pass, which may hold a network's weights.
constexpr int radius = 256;
constexpr int bins = 4096;
constexpr int iterations = 10'000;  ///< A step's iterations times a block's repeats, too.
constexpr std::size_t buffer_numbers = std::size_t{1} << 20U;
constexpr std::size_t ramp_keys = 64;
constexpr std::size_t mesh_points = std::size_t{1} << 24U;
constexpr int frames_in_flight = 4;

}  // namespace baton::limits
