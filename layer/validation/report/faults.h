// The catalogue's faults, and how their values are packed. For the host and for shaders.
#ifndef CLASP_VALIDATION_REPORT_FAULTS_H
#define CLASP_VALIDATION_REPORT_FAULTS_H

#include "schema/records.h"
#include "track/addresses/range.h"

CLASP_SHARED_BEGIN(clasp::validation)
CLASP_SHARED_USING(schema)

#include "fault_constants.inc"

// A subject is the member that a finding is about: one of a command's operands, or one from the catalogue.
// Added to an operand: the address that its pointer slot holds.
const uint32_t kThroughSlot = 0x80u;

// A fit that no search returns: the address is 0.
const uint32_t kFitNull = 6u;

// Kinds of object beyond the extension's three.
const uint32_t kKindNone = 3u;  // In the ledger: what a dropped build would have written.
const uint32_t kKindOrdinary = 4u;
const uint32_t kKindPartitioned = 5u;

// What the ledger has at an address.
const uint32_t kFoundObject = 0u;
const uint32_t kFoundInside = 1u;
const uint32_t kFoundOverwritten = 2u;  // The finding describes the newer object.
const uint32_t kFoundRebuilt = 3u;
const uint32_t kFoundDropped = 4u;
const uint32_t kFoundMisaligned = 5u;
const uint32_t kFoundKilled = 6u;
const uint32_t kFoundChanged = 7u;  // By something that the layer does not see.
const uint32_t kFoundReleased = 8u;
const uint32_t kFoundNoMemory = 9u;
// These two are only warnings, and the last is no finding.
const uint32_t kFoundLeftOver = 10u;
const uint32_t kFoundNothing = 11u;
const uint32_t kFoundUnknown = 12u;

// A killer is a command's number above one of these.
const uint32_t kByObject = 0u;
const uint32_t kByScratch = 1u;
const uint32_t kByOutputArray = 2u;
const uint32_t kByWrite = 3u;  // This and the next count among writes, not builds.
const uint32_t kByCopy = 4u;   // It covered the first bytes, and so may have put another object there.
const uint32_t kByRelease = 5u;
const uint32_t kCauseBits = 3u;
const uint32_t kNumberBits = 25u;
const uint32_t kNumberMask = (1u << kNumberBits) - 1u;

/// Adds to the room that a buffer has left how an array's elements lie, so that a message can show its arithmetic.
CLASP_SHARED uint64_t packRoom(uint64_t room, uint64_t stride, uint32_t elementBytes) {
  return (stride >> 16u | room >> 40u) != 0u ? room : room | stride << 40u | uint64_t(elementBytes) << 56u;
}

CLASP_SHARED uint64_t roomOf(uint64_t packed) { return packed & ((uint64_t(1u) << 40u) - 1u); }
CLASP_SHARED uint32_t strideIn(uint64_t packed) { return uint32_t(packed >> 40u) & 0xFFFFu; }
CLASP_SHARED uint32_t elementIn(uint64_t packed) { return uint32_t(packed >> 56u); }

/// A finding's first value when it has a subject. The other three are:
/// - for {0:problem}, with a fit and a usage: the address, the bytes needed, and the room there, which may be
///   from packRoom();
/// - for {0:occupant}, with a kFound state and a kind: the address, the distance to the object's start and its killer,
///   and its size and build.
CLASP_SHARED uint64_t packSubject(uint32_t subject, uint32_t index, uint32_t state, uint32_t detail) {
  return uint64_t(index) << 32u | uint64_t(detail << 16u | state << 8u | subject);
}

CLASP_SHARED_END

#endif
