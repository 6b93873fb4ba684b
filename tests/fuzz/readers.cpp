// Fuzzes the readers: .cube, pictures, EXIF, presets, a PNG's preset, and -e.
#include <cstdint>
#include <cstdlib>

#include "baton/preset.hpp"
#include "compiler/effect/cube.hpp"
#include "compiler/effect/library.hpp"
#include "core/text.hpp"
#include "media/pictures/raster.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace baton;
    const std::string text(data, data + size);
    const auto attempt = [](auto read) {
        try {
            read();
        } catch (const Error&) {
            return;
        }
    };
    attempt([&] { effect::parse_cube(normalise_text(text), "fuzz"); });
    attempt([&] { media::decode_picture(text, "fuzz"); });
    attempt([&] { spell_preset(parse_preset(text, "fuzz"), "fuzz"); });
    attempt([&] {
        for (const Step& step : parse_chain({text})) {
            for (const auto& [key, value] : step.values) {
                attempt([&, &value = value] {
                    effect::parse_value({.kind = effect::Binding::Kind::ramp}, value);
                });
                effect::parse_value({.type = {effect::Type::Scalar::integer, 3}}, value);
            }
        }
    });
    media::embedded_preset(text);
    if (const int orientation = media::exif_orientation(text); orientation < 1 || orientation > 8)
        std::abort();
    return 0;
}
