#include "compiler/effect/tables.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/effect/cube.hpp"
#include "core/error.hpp"
#include "core/file_modules.hpp"
#include "core/format.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"

namespace baton::effect {
namespace {

/// A HaldCLUT of level n is a square of n³ pixels a side. Its rows, from the top, hold a cube of n²
/// points a side.
LookUpTable from_hald(const Image& image, const std::string& path) {
    const auto level = static_cast<int>(std::lround(std::cbrt(image.size.width)));
    if (level < 2 || level > 16 || image.size != Size{level * level * level, image.size.width}) {
        bad_input(
            "{}: a HaldCLUT is a square whose side is a cube from 8 to 4096, such as 512 or 1728; "
            "this picture is {}x{}",
            path, image.size.width, image.size.height);
    }
    LookUpTable table{.side = level * level};
    const std::size_t side = image.size.width;
    for (std::size_t i = 0; i < image.size.area(); ++i) {
        const std::size_t row = image.format.top_row_first ? i / side : side - 1 - i / side;
        const Pixel pixel = stored_pixel(image, row * side + i % side);
        table.cube.insert(table.cube.end(), pixel.begin(), pixel.begin() + 3);
    }
    return table;
}

}  // namespace

std::vector<float> read_table(const std::string& path, PictureLoader load_picture) {
    const std::string extension = lower_case(Path(path).extension().string());
    const bool is_picture = is_png_file(path) ||
                            is_one_of(extension, ".tif .tiff .jpg .jpeg .exr .bmp .tga .webp .jxl");
    if (!is_picture && !is_one_of(extension, TablesModule::extensions))
        return parse_cube(read_text(path, limits::lut_bytes), path);
    read_head(path, 1);  // A missing file is reported under its own name.
    const LookUpTable table =
        is_picture ? from_hald(load_picture(path + ":raw"), path)
                   : module_table<TablesModule>().parse(read_text(path, limits::lut_bytes), path);
    std::vector<float> floats = pack_table(table);
    if (!std::ranges::all_of(floats, [](float each) { return std::abs(each) <= 1e30F; }))
        bad_input("{}: the table has an entry that is no finite number", path);
    return floats;
}

}  // namespace baton::effect
