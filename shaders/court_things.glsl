// What stands in the demo's court, and where.
#include "shapes.glsl"
const int BALLS = 7;
const int FIRST_LAMP = 5;
// Where each stands on the floor, and its radius.
const vec3 PLACES[BALLS] = {vec3(-3.7, -0.4, 1.25), vec3(3.9, -0.9, 1.1),   vec3(2.75, 1.75, 0.55),
                            vec3(-2.45, 2.2, 0.45), vec3(-4.6, -5.2, 0.75), vec3(-1.45, 2.9, 0.15),
                            vec3(3.75, 1.35, 0.17)};
const int STONE = 7, BRASS = 8, BULB = 9, CAGE = 10, COMET = 11, COLUMN = 12, FLOOR = 13;
// Colour, or a lamp's light; and roughness, which is negative for what is not metal and 0 for a lamp.
const vec4 FINISHES[14] = {vec4(0.92, 0.93, 0.95, 0.03), vec4(1.0, 0.7, 0.28, 0.16),  vec4(0.8, 0.8, 0.8, -0.1),
                           vec4(0.55, 0.03, 0.02, -0.55), vec4(0.03, 0.1, 0.3, -0.08), vec4(1.5, 14.0, 30.0, 0.0),
                           vec4(30.0, 2.5, 10.0, 0.0),    vec4(0.5, 0.44, 0.4, -0.8),  vec4(0.3, 0.2, 0.1, 0.4),
                           vec4(42.0, 21.0, 7.0, 0.0),    vec4(1.0, 0.66, 0.3, 0.28),  vec4(1.0, 5.0, 3.2, 0.0),
                           vec4(0.55, 0.48, 0.43, -0.8),  vec4(0.04, 0.042, 0.05, -0.1)};
const vec3 CAGE_CENTRE = vec3(0.3, 1.75, -4.0);
const float COMET_RADIUS = 0.09;
const float CAGE_SPIN = 1.6;
const float COLONNADE = 16.0;
const float BAY = 2.0 * PI / 36.0;

vec3 centre(int i) {
    return vec3(PLACES[i].x, PLACES[i].z, PLACES[i].y);
}

vec3 comet_at(float time) {
    return turned(vec3(2.1, 1.75 + 0.5 * sin(2.3 * time), 0.0), 5.0 * time);
}
