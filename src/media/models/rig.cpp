#include "media/models/rig.hpp"

#include <algorithm>
#include <glm/gtc/quaternion.hpp>
#include <glm/gtc/type_ptr.hpp>

namespace baton::media {
namespace {

using Joining = Rig::Track::Joining;

glm::dquat quaternion(const double* xyzw) {
    return glm::normalize(glm::dquat(xyzw[3], xyzw[0], xyzw[1], xyzw[2]));
}

/// A cubic key is three values: the slope into it, itself, and the slope out of it.
void sample(const Rig::Track& track, double time, std::vector<double>& to) {
    const std::vector<double>& times = track.times;
    const std::size_t next = std::ranges::upper_bound(times, time) - times.begin();
    const std::size_t first = std::max<std::size_t>(next, 1) - 1;
    const std::size_t second = std::min(next, times.size() - 1);
    const double span = times[second] - times[first];
    const double t = span > 0 && track.joining != Joining::step ? (time - times[first]) / span : 0;
    const std::size_t width = to.size();
    const bool cubic = track.joining == Joining::cubic;
    const double* a = &track.values[(cubic ? 3 * first + 1 : first) * width];
    const double* b = &track.values[(cubic ? 3 * second + 1 : second) * width];
    if (track.property == Rig::rotation && !cubic) {
        const glm::dquat turned = glm::slerp(quaternion(a), quaternion(b), t);
        to = {turned.x, turned.y, turned.z, turned.w};
        return;
    }
    for (std::size_t i = 0; i < width; ++i) {
        to[i] = std::lerp(a[i], b[i], cubic ? t * t * (3 - 2 * t) : t);
        if (cubic) to[i] += span * t * (1 - t) * ((1 - t) * (a + width)[i] - t * (b - width)[i]);
    }
}

Pose morphed(const Rig::Piece& piece, const std::vector<double>& weights) {
    Pose pose = piece.rest;
    for (std::size_t m = 0; m < std::min(weights.size(), piece.morphs.size()); ++m) {
        for (const auto list : {&Pose::positions, &Pose::normals}) {
            const std::vector<double>& change = piece.morphs[m].*list;
            for (std::size_t i = 0; weights[m] != 0 && i < change.size(); ++i)
                (pose.*list)[i] += weights[m] * change[i];
        }
    }
    return pose;
}

glm::dmat4 blended(const Rig::Piece& piece, std::size_t point,
                   const std::vector<glm::dmat4>& joints) {
    glm::dmat4 sum(0);
    for (const auto& [indices, weights] : piece.influences) {
        for (std::size_t i = 4 * point; i < 4 * point + 4; ++i) {
            if (weights[i] != 0) sum += weights[i] * joints[static_cast<std::size_t>(indices[i])];
        }
    }
    // The corner is the weights' sum, which rounding may have left short of 1.
    return sum[3][3] > 0 ? sum / sum[3][3] : glm::dmat4(1);
}

/// The inverse transpose, but for its scale, so that it holds for a node that is flattened too.
glm::dmat3 for_normals(const glm::dmat3& m) {
    return glm::dmat3(glm::cross(m[1], m[2]), glm::cross(m[2], m[0]), glm::cross(m[0], m[1])) *
           (glm::determinant(m) < 0 ? -1.0 : 1.0);
}

}  // namespace

std::vector<Rig::Node> Rig::nodes_at(double seconds) const {
    // A whole number of rounds is the end of the last one, not the start of the next.
    const double time =
        duration > 0 && seconds != 0 ? seconds - duration * (std::ceil(seconds / duration) - 1) : 0;
    std::vector<Node> posed = nodes;
    for (const Track& track : tracks)
        sample(track, time, posed[track.node].properties[track.property]);
    return posed;
}

std::vector<glm::dmat4> Rig::worlds(const std::vector<Node>& posed) const {
    std::vector<glm::dmat4> all;
    for (const auto [node, parent] : places) {
        const auto& has = posed[node].properties;
        glm::dmat4 world = parent < 0 ? posed[node].matrix : all[parent] * posed[node].matrix;
        world = glm::translate(world, glm::make_vec3(has[translation].data())) *
                glm::mat4_cast(quaternion(has[rotation].data()));
        all.push_back(glm::scale(world, glm::make_vec3(has[scale].data())));
    }
    return all;
}

Pose Rig::pose(double seconds) const {
    const std::vector<Node> posed = nodes_at(seconds);
    const std::vector<glm::dmat4> world = worlds(posed);
    std::vector<std::vector<glm::dmat4>> joints;
    for (const std::vector<Joint>& skin : skins) {
        std::vector<glm::dmat4>& moved = joints.emplace_back();
        for (const Joint& joint : skin) moved.push_back(world[joint.place] * joint.unbind);
    }
    Pose all;
    for (const Piece& piece : pieces) {
        const Pose local = morphed(piece, posed[places[piece.place].node].properties[weights]);
        for (std::size_t i = 0; i < local.positions.size(); i += 3) {
            // A skin's joints take the place of its own node.
            const glm::dmat4 move =
                piece.skin < 0 ? world[piece.place] : blended(piece, i / 3, joints[piece.skin]);
            const glm::dvec4 p = move * glm::dvec4(glm::make_vec3(&local.positions[i]), 1);
            const glm::dvec3 n = for_normals(move) * glm::make_vec3(&local.normals[i]);
            const glm::dvec3 unit = glm::length(n) > 0 ? glm::normalize(n) : n;
            all.positions.insert(all.positions.end(), {p.x, p.y, p.z});
            all.normals.insert(all.normals.end(), {unit.x, unit.y, unit.z});
        }
    }
    return all;
}

}  // namespace baton::media
