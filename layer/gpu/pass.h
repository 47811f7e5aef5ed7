// How an injected dispatch finds its arguments, for the host and for shaders.
//
// The program's descriptors and push constants are never touched, so there is none of its state to restore.
// Instead, 34 bits of the arguments' address are in the bases of vkCmdDispatchBase. The bits above them, which are the
// same for a whole 8 TiB window, are a specialisation constant, so drivers' shader caches still hit in the next run.
#ifndef CLASP_GPU_PASS_H
#define CLASP_GPU_PASS_H

#include "base/shared.h"

CLASP_SHARED_BEGIN(clasp)

const uint32_t kGroupSize = 128u;
const uint32_t kArgumentShift = 9u;
const uint32_t kArgumentBytes = 1u << kArgumentShift;
const uint32_t kBaseBits = 15u;   // Vulkan promises only 65,535 workgroups along each axis.
const uint32_t kGroupBits = 11u;  // X has the workgroup's index below its part of the address.
const uint32_t kHighShift = kArgumentShift + 2u * kBaseBits;
const uint32_t kWindowShift = kHighShift + kBaseBits - kGroupBits;

CLASP_SHARED_END

#endif
