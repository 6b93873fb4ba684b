// Takes interlaced frames apart, and joins them again. Each plane's rows alternate between fields.
#pragma once

#include "baton/image.hpp"

namespace baton {

/// A whole picture from one field. Each row of the other becomes the mean of its two neighbours.
/// The image holds integers.
Image picture_of_field(Image frame, Field field);
/// Copies that field's rows into `frame`, which is like `from` in size and description.
void copy_field(const Image& from, Field field, Image& frame);

}  // namespace baton
