// The sRGB transfer function, both ways.

vec3 srgb_encode(vec3 c) {
    return mix(12.92 * c, 1.055 * pow(max(c, 0.0), vec3(1.0 / 2.4)) - 0.055,
               greaterThan(c, vec3(0.0031308)));
}

vec3 srgb_decode(vec3 c) {
    return mix(c / 12.92, pow(max(c + 0.055, 0.0) / 1.055, vec3(2.4)),
               greaterThan(c, vec3(0.04045)));
}
