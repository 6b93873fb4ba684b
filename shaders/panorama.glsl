// Directions in a latitude-longitude picture, and where the sunset's sun stands.
const float PI = 3.14159265;
const vec3 SUN = normalize(vec3(-0.10, 0.105, -1.0));

vec2 panorama_uv(vec3 d) {
    return vec2(atan(d.x, -d.z) / (2.0 * PI), asin(clamp(d.y, -1.0, 1.0)) / PI) + 0.5;
}

vec3 panorama_direction(vec2 uv) {
    const vec2 angle = (uv - 0.5) * vec2(2.0 * PI, PI);
    return vec3(sin(angle.x) * cos(angle.y), sin(angle.y), -cos(angle.x) * cos(angle.y));
}
