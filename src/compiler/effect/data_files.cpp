#include "compiler/effect/data_files.hpp"

#include "compiler/effect/number_file.hpp"
#include "core/file_modules.hpp"

namespace baton::effect {
namespace {

/// A table can be 26 MB, so from `most` entries on, those that no chain holds are dropped.
template <class Cache>
void drop_unused(Cache& cache, std::size_t most) {
    if (cache.size() >= most)
        std::erase_if(cache, [](const auto& entry) { return entry.second.use_count() <= 1; });
}

}  // namespace

Image DataFiles::load_picture(const std::string& reference) {
    return module_table<PicturesModule>().read_picture(reference);
}

void DataFiles::read_pictures_with(PictureLoader loader) {
    picture_loader_ = loader != nullptr ? loader : load_picture;
}

Table DataFiles::table(const std::string& path) {
    if (const auto known = tables_.find(path); known != tables_.end()) return known->second;
    files_.watch(path);
    drop_unused(tables_, 8);
    return tables_[path] =
               std::make_shared<const std::vector<float>>(read_table(path, picture_loader_));
}

std::shared_ptr<const Image> DataFiles::picture(const std::string& path, bool raw) {
    files_.watch(path);
    drop_unused(pictures_, 32);
    std::shared_ptr<const Image>& picture = pictures_[{path, raw}];
    if (!picture)
        picture = std::make_shared<const Image>(picture_loader_(path + (raw ? ":raw" : "")));
    return picture;
}

Numbers DataFiles::numbers(const Binding& buffer, const std::string& path) {
    const std::pair key{path, buffer.type.name()};
    if (!numbers_.contains(key)) {
        files_.watch(path);
        if (numbers_.size() >= 8) numbers_.clear();
        numbers_.emplace(key, read_number_file(buffer, path));
    }
    // Another buffer of this type may have other limits.
    for (const double number : numbers_.at(key)) check_component(buffer, number);
    return numbers_.at(key);
}

bool DataFiles::refresh() {
    const std::set<Path> changed = files_.take_changed();
    std::erase_if(tables_, [&](const auto& entry) { return changed.contains(entry.first); });
    const auto is_changed = [&](const auto& entry) { return changed.contains(entry.first.first); };
    std::erase_if(pictures_, is_changed);
    std::erase_if(numbers_, is_changed);
    return !changed.empty();
}

}  // namespace baton::effect
