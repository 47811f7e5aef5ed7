// Lets one header be both C++ and GLSL. Such headers use only fixed-width scalars, value arguments and plain structs,
// with 64-bit members first so that both languages lay them out alike.
#ifndef CLASP_BASE_SHARED_H
#define CLASP_BASE_SHARED_H

#ifdef __cplusplus
#include <cstdint>
#define CLASP_SHARED_BEGIN(name) namespace name {
#define CLASP_SHARED_USING(name) using namespace name;
#define CLASP_SHARED_END }
#define CLASP_SHARED constexpr
#define CLASP_SHARED_CONSTANT constexpr
#else
#define CLASP_SHARED_BEGIN(name)
#define CLASP_SHARED_USING(name)
#define CLASP_SHARED_END
#define CLASP_SHARED
#define CLASP_SHARED_CONSTANT const
#endif

#endif
