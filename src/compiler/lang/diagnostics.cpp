#include "compiler/lang/diagnostics.hpp"

#include <algorithm>
#include <span>

#include "compiler/lang/builtins.hpp"
#include "core/error.hpp"
#include "core/text.hpp"

namespace baton::lang {
namespace {

constexpr std::size_t most_errors = 20;

struct ForeignName {
    std::string_view names;
    std::string_view fix;
};

// clang-format off
constexpr ForeignName hints[] = {
    {"mod", "GLSL's mod(x, y) is x - y * floor(x / y) here; fmod(x, y) is the same for x >= 0"},
    {"frac", "write x - floor(x)"},
    {"lerp", "use mix(a, b, t)"},
    {"saturate", "use clamp(x, 0.0f, 1.0f)"},
    {"inversesqrt", "use rsqrt"},
    {"roundEven", "use rint"},
    {"reflect", "write i - 2.0f * dot(n, i) * n"},
    {"floatBitsToInt asint", "use as_int"},
    {"floatBitsToUint asuint", "use as_uint"},
    {"intBitsToFloat uintBitsToFloat asfloat", "use as_float"},
    {"lessThan lessThanEqual greaterThan greaterThanEqual equal notEqual", "compare vectors with <, == and the like"},
    {"texture texture2D textureLod tex2D", "sample a layer with @src.textureSample(uv)"},
    {"texelFetch imageLoad read_imagef", "read a pixel with @src.bufferIndex(xy)"},
    {"textureSize imageSize iResolution", "a layer's size is @src.res"},
    {"dFdx dFdy fwidth ddx ddy", "there are no derivatives; read neighbours with @src.bufferIndex"},
    {"gl_FragCoord fragCoord", "the pixel is @ixy, and its place from 0 to 1 is @P.texture"},
    {"gl_FragColor fragColor", "write the result with @dst.set(colour)"},
    {"iTime", "the time is @Time"},
    {"iFrame", "the frame's number is @Frame"},
    {"discard", "use return"},
    {"uniform", "a parameter is declared as in '#bind parm amount float'"},
    {"sampler2D", "a picture is declared as in '#bind layer src', and a function takes one as 'layer'"},
    {"out inout", "take a pointer, as in 'float* result'"},
    {"in highp mediump lowp precise", "leave it out"},
    {"PI", "use M_PI"},
    {"luminance transform largest smallest", "add #include \"colour.h\""},
    {"fractal_noise simplex_noise gradient_noise value_noise cellular_noise curl_noise", "add #include \"noise.h\""},
};
// clang-format on

constexpr std::string_view refused =
    "auto event_t extern half half2 half3 half4 half8 half16 image1d_t image2d_t image3d_t kernel "
    "local read_only read_write register sampler_t typeof write_only blockDim blockIdx gridDim "
    "threadIdx warpSize";

}  // namespace

bool Diagnostics::attempt(const std::function<void()>& work) {
    try {
        work();
        return true;
    } catch (const Error& error) {
        if (errors_.size() >= most_errors) throw;
        add(error);
    } catch (const AlreadyReported&) {
        return false;
    }
    return false;
}

void Diagnostics::add(const Error& error) {
    const auto repeats = [&](const Error& known) {
        return std::string_view(known.what()) == error.what();
    };
    if (std::ranges::none_of(errors_, repeats)) errors_.push_back(error);
    if (errors_.size() >= most_errors) raise();
}

void Diagnostics::raise() const {
    if (errors_.empty()) return;
    std::vector<Error> sorted = errors_;
    std::ranges::stable_sort(sorted, {}, [](const Error& error) {
        const SourceLocation at = error.location().value_or(SourceLocation{});
        return std::pair(at.file, at.line);
    });
    const Error& first = sorted[0];
    std::string rest = first.epilogue();
    for (const Error& error : std::span(sorted).subspan(1))
        rest += fmt::format("\n{}", error.what());
    if (errors_.size() >= most_errors) rest += "\nthere may be more errors after these";
    throw Error(Error::Kind::input, first.cause(), first.hint(), rest, first.location());
}

std::string outside_the_subset(std::string_view word) {
    return fmt::format("'{}' is outside the subset of OpenCL C that effects can use", word);
}

std::string hint_for(std::string_view name, const std::vector<std::string>& known) {
    for (const ForeignName& hint : hints) {
        if (is_one_of(name, hint.names)) return fmt::format("; {}", hint.fix);
    }
    if (is_one_of(name, refused) || name.starts_with("atomic_") || name.starts_with("half_"))
        return "; " + outside_the_subset(name);
    for (const auto& [theirs, ours] : {std::pair{"vec", "float"},
                                       {"ivec", "int"},
                                       {"uvec", "uint"},
                                       {"dvec", "double"},
                                       {"bvec", "int"},
                                       {"make_float", "float"}}) {
        if (name.size() > 1 && name.substr(0, name.size() - 1) == theirs &&
            is_one_of(name.substr(name.size() - 1), "2 3 4")) {
            return fmt::format("; OpenCL C has {0}{1}, and makes one with ({0}{1})(...)", ours,
                               name.back());
        }
    }
    if (name.ends_with('f') && find_builtin(name.substr(0, name.size() - 1)) != nullptr)
        return fmt::format("; {} takes floats too", name.substr(0, name.size() - 1));
    const std::string near = nearest(name, known);
    return near.empty() ? "" : fmt::format("; did you mean '{}'?", near);
}

}  // namespace baton::lang
