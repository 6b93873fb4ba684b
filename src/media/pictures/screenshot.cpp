#include "media/pictures/screenshot.hpp"

#include <ctime>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/format.hpp"

namespace baton::media {

std::string new_screenshot_stem(const Path& parent) {
    const Path folder = parent / "screenshots";
    std::error_code failure;
    std::filesystem::create_directories(folder, failure);
    if (failure) bad_input("cannot make the folder {}: {}", folder.string(), failure.message());
    const std::time_t now = std::time(nullptr);
    std::tm local{};
    std::array<char, 64> stem{};
    std::strftime(stem.data(), stem.size(), "baton-%Y%m%d-%H%M%S", localtime_r(&now, &local));
    return folder / stem.data();
}

Path save_screenshot(Image image, const Target& target, bool transparent, const Path& parent) {
    for (std::size_t i = 0; !transparent && i < image.size.area(); ++i) {
        Pixel pixel = stored_pixel(image, i);
        pixel[3] = 1;
        store_pixel(image, i, pixel);
    }
    const std::string bytes = encode_picture(std::move(image), target);
    const std::string stem = new_screenshot_stem(parent);
    for (int attempt = 1;; ++attempt) {
        const Path path =
            stem + (attempt > 1 ? fmt::format("-{}", attempt) : "") + target.extension;
        if (write_file(path, bytes, Existing::keep)) return std::filesystem::absolute(path);
    }
}

}  // namespace baton::media
