// The module for look-up tables that are no .cube files, through OpenColorIO.
#include <OpenColorIO/OpenColorIO.h>
#include <unistd.h>

#include <clocale>
#include <mutex>

#include "core/error.hpp"
#include "core/file_modules.hpp"
#include "core/text.hpp"

namespace baton {
namespace {

namespace ocio = OCIO_NAMESPACE;

/// OpenColorIO reads only files, expands "$" and "%" in their names, and takes one encoding.
class PlainCopy {
public:
    PlainCopy(const std::string& text, const std::string& extension)
        : path((std::filesystem::temp_directory_path() / "baton-XXXXXX").string() + extension) {
        const int file = mkstemps(path.data(), static_cast<int>(extension.size()));
        if (file < 0) bad_input("cannot make a temporary file such as {}", path);
        close(file);
        write_file(path, text);
    }
    PlainCopy(const PlainCopy&) = delete;
    PlainCopy& operator=(const PlainCopy&) = delete;
    ~PlainCopy() { unlink(path.c_str()); }

    std::string path;
};

/// Some of its readers use scanf, which follows the program's locale.
class PlainLocale {
public:
    PlainLocale() = default;
    PlainLocale(const PlainLocale&) = delete;
    PlainLocale& operator=(const PlainLocale&) = delete;
    ~PlainLocale() { freelocale(uselocale(before_)); }

private:
    locale_t before_ = uselocale(newlocale(LC_ALL_MASK, "C", nullptr));
};

/// A file's operations are a change of range, up to two curves and a cube, in that order.
LookUpTable table_of(const ocio::ConstConfigRcPtr& config, const ocio::GroupTransform& operations) {
    LookUpTable table;
    const ocio::GroupTransformRcPtr curves = ocio::GroupTransform::Create();
    unsigned long length = 0;
    for (int i = 0; i < operations.getNumTransforms(); ++i) {
        const ocio::ConstTransformRcPtr each = operations.getTransform(i);
        if (const auto cube = ocio::DynamicPtrCast<const ocio::Lut3DTransform>(each)) {
            const unsigned long side = cube->getGridSize();
            table.side = static_cast<int>(side);
            table.cube.resize(3 * side * side * side);
            for (unsigned long at = 0; 3 * at < table.cube.size(); ++at)
                cube->getValue(at % side, at / side % side, at / side / side, table.cube[3 * at],
                               table.cube[3 * at + 1], table.cube[3 * at + 2]);
        } else if (const auto curve = ocio::DynamicPtrCast<const ocio::Lut1DTransform>(each)) {
            length = std::max(length, std::min(curve->getLength(), 65536UL));
            curves->appendTransform(curve->createEditableCopy());
        } else if (const auto range = ocio::DynamicPtrCast<const ocio::MatrixTransform>(each)) {
            std::array<double, 16> matrix{};
            std::array<double, 4> offset{};
            range->getMatrix(matrix.data());
            range->getOffset(offset.data());
            for (std::size_t c = 0; c < 3; ++c) {
                table.low[c] = static_cast<float>(-offset[c] / matrix[5 * c]);
                table.high[c] = static_cast<float>((1 - offset[c]) / matrix[5 * c]);
            }
        }
    }
    if (length == 0) return table;
    for (unsigned long at = 0; at < length; ++at)
        table.curve.insert(table.curve.end(), 3,
                           static_cast<float>(at) / static_cast<float>(length - 1));
    ocio::PackedImageDesc entries(table.curve.data(), static_cast<long>(length), 1, 3);
    config->getProcessor(curves)->getDefaultCPUProcessor()->apply(entries);
    return table;
}

LookUpTable parse_table(const std::string& text, const Path& name) {
    static std::mutex caches;
    const std::scoped_lock lock(caches);
    const PlainLocale locale;
    const std::string extension = lower_case(name.extension().string());
    const PlainCopy copy(text, extension);
    try {
        const ocio::FileTransformRcPtr file = ocio::FileTransform::Create();
        file->setSrc(copy.path.c_str());
        const ocio::ConstConfigRcPtr config = ocio::Config::CreateRaw();
        const ocio::GroupTransformRcPtr operations =
            config->getProcessor(file)->createGroupTransform();
        ocio::ClearAllCaches();
        return table_of(config, *operations);
    } catch (const std::exception& error) {
        // It tries every format with this extension, and the first one's finding says enough.
        const std::string_view all = error.what();
        const std::size_t start = std::min(all.find("failed with: "), all.size());
        std::string cause(trim(all.substr(std::min(start + 13, all.size()))));
        cause = cause.substr(0, std::min(cause.find("   "), cause.find('\n')));
        for (std::size_t at = 0; (at = cause.find(copy.path)) != std::string::npos;)
            cause.replace(at, copy.path.size(), name.filename().string());
        bad_input("{}: this {} table is cut short or damaged: {}", name.string(), extension, cause);
    }
}

}  // namespace

BATON_MODULE(TablesModule){parse_table};

}  // namespace baton
