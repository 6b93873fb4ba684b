#include "core/error.hpp"
#include "core/text.hpp"
#include "io/picture.hpp"
#include "io/variants.hpp"

namespace baton::io {

FileKind sniff(const Path& path) {
    const std::string head = read_head(path, 65536);
    if (head.empty()) bad_input("{}: the file is empty", path.string());
    if (head.starts_with("glTF")) return FileKind::model;
    for (const std::string_view magic : {"\x89PNG", "\xff\xd8", "v/1\x01", "#?RADIANCE", "#?RGBE",
                                         "BM", "PF\n", "Pf\n", "PF\r", "Pf\r", "PF ", "Pf "}) {
        if (head.starts_with(magic)) return FileKind::picture;
    }
    if (is_tga(head)) return FileKind::picture;
    const std::string text = normalise_text(head);
    if (trim(text).starts_with('{')) return FileKind::model;
    for (std::string_view line : split(text, '\n')) {
        line = trim(line);
        if (line.starts_with("#bind") || line.starts_with("@KERNEL")) return FileKind::effect;
        if (lower_case(line.substr(0, 4)) == "lut_") return FileKind::lut;
        const bool versioned = line.starts_with("version") && trim(line.substr(7)).starts_with('=');
        if (versioned || line.starts_with("[[effects]]")) return FileKind::preset;
    }
    // With nothing to go by, the reader that the name suggests gives the most useful error.
    const std::string extension = lower_case(path.extension().string());
    if (extension == ".toml") return FileKind::preset;
    if (extension == ".cl") return FileKind::effect;
    if (extension == ".cube") return FileKind::lut;
    bad_input(
        "{}: not a file that baton knows; it opens PNG, JPEG, EXR, HDR, PFM, TGA, BMP, glTF, "
        "presets, effects and .cube tables",
        path.string());
}

}  // namespace baton::io
