// What moves a model's points: nodes, skins, morph targets and one animation, as glTF defines them.
#pragma once

#include <glm/glm.hpp>

#include "media/models/model.hpp"

namespace baton::media {

/// Every index in it must be in range, and every list of the length that its neighbours imply.
struct Rig {
    enum Property { translation, rotation, scale, weights };

    struct Node {
        glm::dmat4 matrix{1};
        std::array<std::vector<double>, 4> properties{{{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}, {}}};
    };
    /// A node in the scene. Its parent comes before it.
    struct Place {
        int node = 0;
        int parent = -1;
    };
    struct Joint {
        int place = 0;
        glm::dmat4 unbind{1};
    };
    struct Piece {
        int place = 0;
        Pose rest{};
        std::vector<Pose> morphs{};  ///< Either list of one may be empty.
        int skin = -1;
        /// For each point, some joints and their weights: four from each set.
        std::vector<std::pair<std::vector<double>, std::vector<double>>> influences{};
    };
    struct Track {
        enum class Joining { step, linear, cubic };

        int node = 0;
        Property property = translation;
        Joining joining = Joining::linear;
        std::vector<double> times{};
        std::vector<double> values{};
    };

    /// The world matrix of each place.
    [[nodiscard]] std::vector<glm::dmat4> worlds(const std::vector<Node>& posed) const;
    [[nodiscard]] std::vector<Node> nodes_at(double seconds) const;
    /// The pieces, one after another.
    [[nodiscard]] Pose pose(double seconds) const;

    std::vector<Node> nodes;
    std::vector<Place> places;
    std::vector<std::vector<Joint>> skins;
    std::vector<Piece> pieces;
    std::vector<Track> tracks;
    double duration = 0;
};

}  // namespace baton::media
