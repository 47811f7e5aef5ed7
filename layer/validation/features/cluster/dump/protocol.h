// What passes between the host and capture.comp.
#ifndef CLASP_VALIDATION_FEATURES_CLUSTER_DUMP_PROTOCOL_H
#define CLASP_VALIDATION_FEATURES_CLUSTER_DUMP_PROTOCOL_H

#include "validation/dump/protocol.h"
#include "validation/features/cluster/protocol.h"

CLASP_SHARED_BEGIN(clasp::validation)

// The variants of capture.comp. The first of each pair is one workgroup, and decides for the second.
const uint32_t kChooseBefore = 0u;
const uint32_t kCaptureBefore = 1u;
const uint32_t kChooseAfter = 2u;
const uint32_t kCaptureAfter = 3u;

const uint32_t kRecordWords = 18u;
const uint32_t kNoPayload = 0xFFFFFFFFu;

struct CapturedRecord {
  uint32_t words[kRecordWords];
  uint32_t clusterId;
  uint32_t elements;  // Triangles or references.
  uint32_t payload;   // Their position in the payload, in words.
  uint32_t size;
  uint64_t destination;
};

const uint32_t kCapturedRecordBytes = 96u;

// A triangle in the payload. A reference is its address, or all ones if that could not be read.
const uint32_t kReadBitsWord = 0u;  // A bit for each of the words below that could be read.
const uint32_t kGeometryWord = 1u;
const uint32_t kFirstIndexWord = 2u;
const uint32_t kFirstPositionWord = 5u;
const uint32_t kTriangleWords = 14u;

CLASP_SHARED_END

#endif
