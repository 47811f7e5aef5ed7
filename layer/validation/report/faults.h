// The catalogue's faults, and how their values are packed. For the host and for shaders.
#ifndef CLASP_VALIDATION_REPORT_FAULTS_H
#define CLASP_VALIDATION_REPORT_FAULTS_H

#include "track/addresses/range.h"

CLASP_SHARED_BEGIN(clasp::validation)

#include "fault_constants.inc"

// A subject is the member that a finding is about. The first six are a command's operands, in the order of their
// address resolution bits.
const uint32_t kImplicitData = 0u;
const uint32_t kScratchData = 1u;
const uint32_t kAddressArray = 2u;
const uint32_t kSizeArray = 3u;
const uint32_t kRecordArray = 4u;
const uint32_t kCountWord = 5u;
const uint32_t kOperandCount = 6u;
const uint32_t kIndexBuffer = 6u;
const uint32_t kGeometryBuffer = 7u;
const uint32_t kMicromapArray = 8u;
const uint32_t kMicromapIndexBuffer = 9u;
const uint32_t kBoundsLimit = 10u;
const uint32_t kVertexBuffer = 11u;
const uint32_t kVertexStart = 12u;
const uint32_t kReferenceArray = 13u;
const uint32_t kReference = 14u;
const uint32_t kMoveSource = 15u;
const uint32_t kTemplateAddress = 16u;
const uint32_t kDestination = 17u;
const uint32_t kImplicitObject = 18u;
const uint32_t kInstanceReference = 19u;
const uint32_t kInstanceMember = 20u;
// Added to an operand: the address that its pointer slot holds.
const uint32_t kThroughSlot = 0x80u;

// A fit that no search returns: the address is 0.
const uint32_t kFitNull = 6u;

// What the ledger has at an address.
const uint32_t kFoundObject = 0u;
const uint32_t kFoundInside = 1u;
const uint32_t kFoundOverwritten = 2u;  // The finding describes the newer object.
const uint32_t kFoundRebuilt = 3u;
const uint32_t kFoundDropped = 4u;
const uint32_t kFoundMisaligned = 5u;
const uint32_t kFoundMoved = 6u;
const uint32_t kFoundReleased = 7u;
const uint32_t kFoundNothing = 8u;
const uint32_t kFoundUnknown = 9u;

/// A finding's first value when it has a subject. The other three are:
/// - for {0:problem}, with a fit and a usage: the address, the bytes needed, and the room there;
/// - for {0:occupant}, with a kFound state and a kind: the address, the object's start, and its size and build.
CLASP_SHARED uint64_t packSubject(uint32_t subject, uint32_t index, uint32_t state, uint32_t detail) {
  return uint64_t(index) << 32u | uint64_t(detail << 16u | state << 8u | subject);
}

CLASP_SHARED_END

#endif
