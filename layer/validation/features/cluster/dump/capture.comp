#version 460
#extension GL_GOOGLE_include_directive : require
// Copies what a build receives, and then what it returns, to the host. A build whose first finding comes only from its
// outputs has its inputs copied afterwards.
#include "validation/features/cluster/shaders/records.glsl"
#include "validation/features/cluster/shaders/template_facts.glsl"
#include "validation/features/cluster/dump/protocol.h"
#include "validation/dump/area.glsl"

layout(buffer_reference, std430, buffer_reference_align = 8) buffer CapturedRef { CapturedRecord value; };
layout(buffer_reference, std430, buffer_reference_align = 16) coherent buffer LiveResolvedRef { Resolved value; };

#define LIVE_RESOLVED LiveResolvedRef(workAddress + kOwnWorkOffset).value
#define CAPTURE AREA.directory[RESOLVED.capture % kMostCaptures]

// Where the elements of the workgroup's record are.
struct Source {
  uint64_t indices;  // Or the references, or the template.
  uint64_t vertices;
  uint64_t geometries;
  uint indexStride;  // For a template, its first unit of indices.
  uint indexBytes;   // For a template, its scale.
  uint vertexStride;
  uint geometryStride;
  uint elements;
  uint payload;
};

shared Source groupSource;
shared Capture groupCapture;

bool hasPayload() { return operation.op != kOpMove && operation.op != kOpGetIndices; }
uint elementWords() { return operation.op == kOpBottomLevel ? 2u : kTriangleWords; }
uint orIfZero(uint value, uint otherwise) { return value != 0u ? value : otherwise; }

void choose() {
  bool found = LIVE_COMMAND.sums.findings != RESOLVED.findingsBefore || WORK.findings != 0u;
  if (RESOLVED.capture != kNone || (ARGUMENTS.dumps != kDumpAlways && !found)) return;
  uint share = captureRoom();
  uint records = min(RESOLVED.readableRecords, share / kCapturedRecordBytes);
  uint64_t wanted = hasPayload() ? total(kPrimitiveTotal) * elementWords() : uint64_t(0u);
  uint words = uint(min(wanted, uint64_t((share - records * kCapturedRecordBytes) / 4u))) & ~1u;
  uint bytes = records * kCapturedRecordBytes + 4u * words;
  LIVE_RESOLVED.capture =
      openCapture(Capture(RESOLVED.address, 0u, 0u, 0u, RESOLVED.count, RESOLVED.readableRecords, records, bytes, 0u));
  LIVE_RESOLVED.payloadTaken = 0u;
}

CapturedRef capturedAt(uint index) {
  return CapturedRef(element(ARGUMENTS.dumpArea + groupCapture.offset, index, kCapturedRecordBytes));
}

Source sourceOf(out uint clusterId) {
  uvec4 head = quadWith(kClusterIdField);
  Source source = Source(uint64_t(0u), uint64_t(0u), uint64_t(0u), 0u, 0u, 0u, 0u, 0u, kNoPayload);
  clusterId = valueOf(head, kClusterIdField);
  if (operation.op == kOpBottomLevel) {
    source.indices = addressOf(head, kReferencesField);
    source.indexStride = orIfZero(valueOf(head, kReferenceStrideField), 8u);
    source.elements = valueOf(head, kReferenceCountField);
  } else if (operation.op == kOpInstantiate) {
    uvec4 tail = quadWith(kVertexStartField);
    Entry entry;
    source.indices = addressOf(head, kTemplateAddressField);
    bool known = findEntry(source.indices, entry) != 0u && isAlive(entry) && kindOf(entry) == kKindTemplate && scaleOf(entry) != 0u;
    TemplateFacts facts = known ? loadFacts(source.indices, scaleOf(entry)) : emptyFacts(kNone - clusterId);
    clusterId += facts.clusterId;
    source.indexStride = firstIndexUnit(entry, facts);
    source.indexBytes = scaleOf(entry);
    source.vertices = addressOf(tail, kVertexStartField);
    source.vertexStride = uint(addressOf(tail, kVertexStartStrideField));
    source.elements = (facts.traits & kListsIndices) != 0u ? facts.triangles : 0u;
  } else {
    uvec4 strides = quadWith(kIndexBufferField);
    uvec4 buffers = quadWith(kVertexBufferField);
    source.indices = addressOf(strides, kIndexBufferField);
    source.indexBytes = valueOf(head, kIndexTypeField);
    source.indexStride = orIfZero(valueOf(strides, kIndexStrideField), source.indexBytes);
    source.vertices = addressOf(buffers, kVertexBufferField);
    source.vertexStride = valueOf(strides, kVertexStrideField);
    source.geometries = addressOf(buffers, kGeometryBufferField);
    source.geometryStride = orIfZero(valueOf(strides, kGeometryStrideField), 4u);
    source.elements = valueOf(head, kTriangleCountField);
  }
  source.vertexStride = orIfZero(source.vertexStride, operation.packedVertexBytes);
  return source;
}

void captureRecord(uint index) {
  enterRecord(index);
  CapturedRef captured = capturedAt(index);
  [[dont_unroll]] for (uint word = 0u; word < recordBytes(operation.op) / 4u; ++word) {
    captured.value.words[word] = loadWord(currentRecordAddress + 4u * word);
  }
  if (hasDestinations()) captured.value.destination = destinationOf(index);
  captured.value.elements = 0u;
  if (!hasPayload()) return;
  uint clusterId;
  Source source = sourceOf(clusterId);
  uint room = (groupCapture.bytes - groupCapture.records * kCapturedRecordBytes) / 4u;
  if (source.elements <= room / elementWords() && LIVE_RESOLVED.payloadTaken <= room) {
    uint words = source.elements * elementWords();
    uint first = atomicAdd(LIVE_RESOLVED.payloadTaken, words);
    if (first <= room - words) source.payload = first;
  }
  captured.value.clusterId = clusterId;
  captured.value.elements = source.elements;
  captured.value.payload = source.payload;
  groupSource = source;
}

/// Reads up to four bytes, whatever the record's faults.
bool tryLoad(uint64_t address, uint bytes, out uint value) {
  bool readable = bytes != 0u && bytes <= 4u && findMemory(address, bytes, 0u, 0u, kAnyTime).fit == kFitGood;
  value = readable ? loadBytes(address, bytes) : kNone;
  return readable;
}

/// One loop for every word, because drivers inline every call of findMemory().
void captureElement(Source source, uint index, uint64_t target) {
  uint readBits = 0u;
  uvec3 corners = uvec3(0u);
  bool references = operation.op == kOpBottomLevel;
  [[dont_unroll]] for (uint word = references ? 0u : kGeometryWord; word < elementWords(); ++word) {
    uint64_t address = source.geometries + uint64_t(index) * source.geometryStride;
    uint bytes = 4u;
    uint corner = word < kFirstPositionWord ? (word + 3u - kFirstIndexWord) % 3u : (word - kFirstPositionWord) / 3u;
    bool isIndex = word >= kFirstIndexWord && word < kFirstPositionWord;
    if (references) {
      address = source.indices + uint64_t(index) * source.indexStride + 4u * word;
    } else if (isIndex) {
      address = source.indices + uint64_t(3u * index + corner) * source.indexStride;
      bytes = source.indexBytes != 3u ? source.indexBytes : 0u;
    } else if (word >= kFirstPositionWord) {
      uint skipped = (word - kFirstPositionWord) % 3u * 4u;
      address = source.vertices + uint64_t(corners[corner]) * source.vertexStride + skipped;
      bool wanted = (readBits >> kFirstIndexWord + corner & 1u) != 0u && skipped < operation.vertexBytes;
      bytes = wanted && source.vertices != 0u ? min(operation.vertexBytes - skipped, 4u) : 0u;
    } else if (source.geometries == 0u) {
      bytes = 0u;
    }
    uint value;
    bool read = true;
    if (isIndex && operation.op == kOpInstantiate) {
      uint place = 3u * index + corner;
      value = loadUnit(source.indices, source.indexBytes, source.indexStride + place / 2u)[place % 2u];
    } else {
      read = tryLoad(address, bytes, value);
    }
    if (isIndex) corners[corner] = value;
    readBits |= uint(read) << word;
    storeWord(target + 4u * word, value);
  }
  if (!references) storeWord(target + 4u * kReadBitsWord, readBits);
}

/// A workgroup takes each record that has elements, since one BLAS may have millions.
void captureInputs() {
  uint each = hasPayload() ? 1u : kGroupSize;
  uint64_t payload = uint64_t(capturedAt(groupCapture.records));
  for (uint first = groupIndex() * each; first < groupCapture.records; first += groupCount() * each) {
    if (laneIndex() < min(each, groupCapture.records - first)) captureRecord(first + laneIndex());
    barrier();
    Source source = groupSource;
    for (uint i = laneIndex(); hasPayload() && source.payload != kNoPayload && i < source.elements; i += kGroupSize) {
      captureElement(source, i, element(payload, source.payload + i * elementWords(), 4u));
    }
    barrier();
  }
}

void captureOutputs() {
  for (uint index = threadIndex(); index < groupCapture.records; index += threadCount()) {
    uint64_t sizes = RESOLVED.address[kSizeArray];
    capturedAt(index).value.size = sizes != 0u ? loadWord(sizes + index * operation.sizeStride) : 0u;
    if (operation.mode == kModeImplicit && RESOLVED.address[kAddressArray] != 0u) {
      capturedAt(index).value.destination = destinationOf(index);
    }
  }
}

void main() {
  bool runs = startLedgerPass();
  areaAddress = ARGUMENTS.dumpArea;
  if (kVariant == kChooseBefore || kVariant == kChooseAfter) {
    if (runs && laneIndex() == 0u) choose();
    return;
  }
  bool captures = runs && RESOLVED.capture < kMostCaptures;
  if (laneIndex() == 0u) {
    groupCapture.records = 0u;
    if (captures) groupCapture = CAPTURE;
  }
  barrier();
  if (groupCapture.state == 0u) captureInputs();
  if (kVariant == kCaptureAfter) captureOutputs();
  if (!isLastGroup(kVariant == kCaptureAfter ? kAfterBuild : kBeforeBuild)) return;
  if (captures && laneIndex() == 0u) {
    CAPTURE.state = kVariant == kCaptureAfter ? kHasOutputs : kHasInputs;
    memoryBarrierBuffer();
  }
  if (kVariant == kCaptureAfter) finishCommand();
}
