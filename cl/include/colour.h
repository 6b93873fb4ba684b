// Colour helpers for effects: #include "colour.h"
#pragma once

// Of linear Rec.709 values.
float luminance(float3 c) { return dot(c, (float3)(0.2126f, 0.7152f, 0.0722f)); }

// The product of a matrix, given by its rows, and a colour.
float3 transform(float3 row0, float3 row1, float3 row2, float3 c) {
    return c.x * (float3)(row0.x, row1.x, row2.x) + c.y * (float3)(row0.y, row1.y, row2.y) +
           c.z * (float3)(row0.z, row1.z, row2.z);
}

float largest(float3 c) { return fmax(c.x, fmax(c.y, c.z)); }
float smallest(float3 c) { return fmin(c.x, fmin(c.y, c.z)); }
