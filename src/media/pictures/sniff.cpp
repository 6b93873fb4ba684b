#include "core/error.hpp"
#include "core/file_modules.hpp"
#include "core/text.hpp"
#include "media/pictures/ffmpeg.hpp"

#include <cmath>

namespace baton::media {
namespace {

/// The usual kinds, which are told without loading FFmpeg. Sound is among them, so that it gets a
/// message of its own.
bool is_clip(std::string_view head) {
    const auto has = [&](std::size_t at, std::string_view tags) {
        return head.size() >= at + 4 && is_one_of(trim(head.substr(at, 4)), tags);
    };
    return has(4, "ftyp moov mdat") || has(0, "\x1a\x45\xdf\xa3 OggS fLaC YUV4 GIF8") ||
           (has(0, "RIFF") && has(8, "AVI WAVE"));
}

}  // namespace

std::optional<Numbered> parse_numbered(const std::string& reference) {
    std::error_code missing;
    if (exists(parse_reference(reference).path, missing)) return {};
    const std::size_t at = reference.find_last_of("%#/");
    if (at == std::string::npos || reference[at] == '/') return {};
    if (reference[at] == '#') {
        // As in "take #2".
        if (std::isdigit(static_cast<unsigned char>(reference[at + 1])) != 0) return {};
        const std::size_t first = reference.find_last_not_of('#', at) + 1;
        return Numbered{reference.substr(0, first), at + 1 - first, reference.substr(at + 1)};
    }
    const std::size_t end = reference.find_first_not_of("0123456789", at + 1);
    if (end > at + 3 || reference[end] != 'd') return {};
    const auto digits = to_integer(reference.substr(at + 1, end - at - 1)).value_or(1);
    return Numbered{reference.substr(0, at), static_cast<std::size_t>(digits),
                    reference.substr(end + 1)};
}

std::map<int, std::string> numbered_files(const std::string& reference) {
    const std::optional<Numbered> name = parse_numbered(reference);
    if (!name) return {};
    const Path folder = Path(name->before + "0").parent_path();
    const std::string before = name->before.substr(name->before.rfind('/') + 1);
    std::map<int, std::string> files;
    std::error_code missing;
    for (const auto& entry :
         std::filesystem::directory_iterator(folder.empty() ? "." : folder, missing)) {
        const std::string file = entry.path().filename();
        if (!file.starts_with(before)) continue;
        // What follows a colon is either more of the name, or a layer.
        for (std::size_t end = name->after.size(); end != std::string::npos;
             end = end == 0 ? std::string::npos : name->after.rfind(':', end - 1)) {
            const std::string after = name->after.substr(0, end);
            if (file.size() <= before.size() + after.size()) continue;
            const std::int64_t number =
                to_integer(file.substr(before.size(), file.size() - before.size() - after.size()))
                    .value_or(-1);
            if (number >= 0 && number < 1 << 30 &&
                file == fmt::format("{}{:0{}}{}", before, number, name->digits, after))
                files[static_cast<int>(number)] =
                    fmt::format("{}{:0{}}{}", name->before, number, name->digits, name->after);
        }
    }
    if (files.empty()) bad_input("{}: cannot open: no file has a name like that", reference);
    return files;
}

Reference parse_reference(const std::string& text) {
    std::error_code missing;
    if (std::filesystem::exists(text, missing)) return {text};
    for (std::size_t colon = text.rfind(':'); colon != std::string::npos && colon > 0;
         colon = text.rfind(':', colon - 1)) {
        Reference found{text.substr(0, colon), text.substr(colon + 1)};
        if (!std::filesystem::is_regular_file(found.path, missing)) continue;
        found.raw = found.layer == "raw" || found.layer.ends_with(":raw");
        if (found.raw) found.layer.resize(std::max<std::size_t>(found.layer.size(), 4) - 4);
        return found;
    }
    return {text};
}

bool is_hald_table(const std::string& reference) {
    const std::string name = lower_case(reference);
    if (name.find("hald") == std::string::npos && name.find("clut") == std::string::npos)
        return false;
    if (sniff(reference) != FileKind::picture) return false;
    const auto [width, height] = read_picture(reference, {.space = "raw"}).image.size;
    const auto level = static_cast<int>(std::lround(std::cbrt(width)));
    return level > 1 && width == level * level * level && height == width;
}

FileKind sniff(const std::string& reference) {
    if (!numbered_files(reference).empty()) return FileKind::clip;
    const Path path = parse_reference(reference).path;
    const std::string head = read_head(path, 65536);
    if (head.empty()) bad_input("{}: the file is empty", path.string());
    if (head.starts_with("glTF")) return FileKind::model;
    const Decoder decoder = decoder_for(head);
    // A TGA has no signature, so the start of a clip may pass for one.
    if (is_clip(head) && (decoder == nullptr || decoder == decode_tga)) return FileKind::clip;
    if (is_exr(head) || decoder != nullptr) return FileKind::picture;
    const std::string text = normalise_text(head);
    const std::string extension = lower_case(path.extension().string());
    // The effects' reader knows the kinds of GLSL, and names those that it refuses.
    if (is_one_of(extension,
                  ".fs .vs .glsl .frag .fx .hook .slang .slangp .glslp .cgp .cu .comp .so"))
        return FileKind::effect;
    if (is_one_of(extension, TablesModule::extensions)) return FileKind::lut;
    if (extension == ".json" && text.find("\"renderpass\"") != text.npos) return FileKind::effect;
    if (trim(text).starts_with('{')) return FileKind::model;
    for (std::string_view line : split(text, '\n')) {
        line = trim(line);
        if (line.starts_with("#bind") || line.starts_with("@KERNEL")) return FileKind::effect;
        if (lower_case(line.substr(0, 4)) == "lut_") return FileKind::lut;
        const bool versioned = line.starts_with("version") && trim(line.substr(7)).starts_with('=');
        if (versioned || line.starts_with("[[effects]]")) return FileKind::preset;
    }
    // With nothing to go by, the reader that the name suggests gives the most useful error.
    if (text.find("mainImage") != text.npos || text.find("\"ISFVSN\"") != text.npos)
        return FileKind::effect;
    if (extension == ".toml") return FileKind::preset;
    if (extension == ".cl") return FileKind::effect;
    if (extension == ".cube") return FileKind::lut;
    if (ffmpeg().is_clip(path, head)) return FileKind::clip;
    bad_input(
        "{}: not a file that baton knows; it opens PNG, JPEG, HEIC, AVIF, JPEG XL, EXR, TIFF, "
        "WebP, DPX, HDR, PFM, TGA, "
        "BMP, video, glTF, presets, effects and look-up tables",
        path.string());
}

}  // namespace baton::media
