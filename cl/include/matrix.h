// Matrices, by Houdini's names. A vector is a row on the left, so a translation is the last row.
#pragma once

fpreal2 mat2vecmul(const mat2 m, const fpreal2 v) { return v.x * m.lo + v.y * m.hi; }

fpreal3 mat3vecmul(const mat3 m, const fpreal3 v) { return v.x * m[0] + v.y * m[1] + v.z * m[2]; }

// By the transpose: the usual order for a colour matrix.
fpreal3 mat3Tvecmul(const mat3 m, const fpreal3 v)
{
    return (fpreal3)(dot(m[0], v), dot(m[1], v), dot(m[2], v));
}

fpreal4 mat4vecmul(const mat4 m, const fpreal4 v)
{
    return v.x * m.s0123 + v.y * m.s4567 + v.z * m.s89ab + v.w * m.scdef;
}

// A point, which is translated.
fpreal3 mat4vec3mul(const mat4 m, const fpreal3 point) { return mat4vecmul(m, (fpreal4)(point, 1)).xyz; }

// A direction, which is not.
fpreal3 mat43vec3mul(const mat4 m, const fpreal3 direction) { return mat4vecmul(m, (fpreal4)(direction, 0)).xyz; }

// Each product applies `first` and then `second`. A result must not be one of the operands.
void mat3mul(const mat3 first, const mat3 second, mat3 result)
{
    for (int row = 0; row < 3; ++row) result[row] = mat3vecmul(second, first[row]);
}

mat4 mat4mul(const mat4 first, const mat4 second)
{
    return (mat4)(mat4vecmul(second, first.s0123), mat4vecmul(second, first.s4567),
                  mat4vecmul(second, first.s89ab), mat4vecmul(second, first.scdef));
}

void transpose3(const mat3 m, mat3 result)
{
    result[0] = (fpreal3)(m[0].x, m[1].x, m[2].x);
    result[1] = (fpreal3)(m[0].y, m[1].y, m[2].y);
    result[2] = (fpreal3)(m[0].z, m[1].z, m[2].z);
}

fpreal det3(const mat3 m) { return dot(m[0], cross(m[1], m[2])); }
