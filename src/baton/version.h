/* The version of these headers, for C and C++. The build and the Python package read it here. */
#ifndef BATON_VERSION_H
#define BATON_VERSION_H

#define BATON_VERSION_MAJOR 0
#define BATON_VERSION_MINOR 3
#define BATON_VERSION_PATCH 0
/* For comparisons: version 1.2.3 is 10203. */
#define BATON_VERSION \
    (BATON_VERSION_MAJOR * 10000 + BATON_VERSION_MINOR * 100 + BATON_VERSION_PATCH)

#endif
