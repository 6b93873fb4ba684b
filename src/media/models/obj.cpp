#include <fmt/format.h>

#include "media/models/model.hpp"

namespace baton::media {

std::string encode_obj(const Mesh& mesh, const std::vector<double>& positions,
                       const std::vector<double>& normals) {
    std::string text;
    const auto out = std::back_inserter(text);
    for (const auto& [tag, values] : {std::pair{"v", &positions}, {"vn", &normals}}) {
        for (std::size_t i = 0; i < values->size(); i += 3) {
            fmt::format_to(out, "{} {:.9g} {:.9g} {:.9g}\n", tag, (*values)[i], (*values)[i + 1],
                           (*values)[i + 2]);
        }
    }
    for (std::size_t i = 0; i < mesh.indices.size(); ++i) {
        if (i % mesh.face_size == 0) text += 'f';
        fmt::format_to(out, " {}", mesh.indices[i] + 1);
        if (!normals.empty()) fmt::format_to(out, "//{}", mesh.indices[i] + 1);
        if ((i + 1) % mesh.face_size == 0) text += '\n';
    }
    return text;
}

}  // namespace baton::media
