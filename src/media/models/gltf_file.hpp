// A glTF or GLB file and its numbers. tinygltf checks few indices, so every one is checked here.
#pragma once

#include <tiny_gltf.h>

#include "media/models/model.hpp"

namespace baton::media {

class GltfFile {
public:
    explicit GltfFile(const Path& path);

    template <class T>
    [[nodiscard]] const T& at(const std::vector<T>& list, int index) const {
        if (index < 0 || index >= std::ssize(list))
            reject("it refers to something that it does not have");
        return list[index];
    }
    /// The first `components` of each element.
    std::vector<double> accessor(int index, int components);
    /// Makes the primitive's accessors readable, if Draco has compressed them.
    void unpack(const tinygltf::Primitive& primitive);

    [[noreturn]] void reject(std::string_view why) const;
    [[noreturn]] void too_large() const;
    /// Each text is kept once.
    void warn(std::string_view what);

    std::string name;
    tinygltf::Model parts;
    std::vector<Path> side_files;
    std::vector<std::string> warnings;

private:
    [[nodiscard]] std::vector<double> numbers(int view_index, std::size_t offset, std::size_t count,
                                              int components, int type, bool normalised) const;
    [[nodiscard]] std::vector<double> stored(const tinygltf::Accessor& accessor,
                                             int components) const;

    std::map<int, std::vector<double>> unpacked_;
    std::size_t numbers_read_ = 0;
};

/// Adds the textures that it needs to the model. `known` remembers them from one call to the next.
using KnownTextures = std::map<std::pair<int, bool>, int>;
Material read_material(GltfFile& file, int index, Model& model, KnownTextures& known);

}  // namespace baton::media
