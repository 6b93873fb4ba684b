// stb_image knows the plainest form of Radiance, TGA and BMP files, and refuses or misreads the
// rest. These functions rewrite a file into that form.
#pragma once

#include <string>

namespace baton::io {

/// What is left to do to the decoded pixels.
struct Owed {
    int orientation = 1;  ///< As in EXIF.
    /// The file declares no alpha, though many that say so have one. It is ignored if all zero.
    bool doubtful_alpha = false;
};

Owed simplify_radiance(std::string& bytes);
Owed simplify_tga(std::string& bytes, const std::string& name);
void simplify_bmp(std::string& bytes, const std::string& name);

/// TGA has no signature, so this asks whether the header's fields make sense.
bool is_tga(std::string_view bytes);

[[noreturn]] void cut_short(const std::string& name);

}  // namespace baton::io
