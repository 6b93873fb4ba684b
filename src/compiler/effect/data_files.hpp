// The look-up tables, pictures and lists of numbers that steps name, each read once.
#pragma once

#include "baton/settings.hpp"
#include "compiler/effect/graph.hpp"
#include "compiler/effect/tables.hpp"
#include "compiler/effect/watched_files.hpp"

namespace baton::effect {

class DataFiles {
public:
    Table table(const std::string& path);
    /// With `raw`, its values are read as data and not as colour.
    std::shared_ptr<const Image> picture(const std::string& path, bool raw);
    /// Throws unless they suit the buffer.
    Numbers numbers(const Binding& buffer, const std::string& path);

    /// Null stands for baton's own.
    void read_pictures_with(PictureLoader loader);
    /// Forgets what was read from files that have changed. Returns true if there were any.
    bool refresh();

private:
    static Image load_picture(const std::string& reference);

    WatchedFiles files_;
    PictureLoader picture_loader_ = load_picture;
    std::map<std::string, Table> tables_;
    /// By path, and by whether they are read as data.
    std::map<std::pair<std::string, bool>, std::shared_ptr<const Image>> pictures_;
    /// By path, and by the type of the elements.
    std::map<std::pair<std::string, std::string>, Numbers> numbers_;
};

}  // namespace baton::effect
