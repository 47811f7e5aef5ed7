#include "validation/features/cluster/dump/record_lines.h"

#include <ranges>

#include "validation/features/cluster/description.h"
#include "vk/registry.h"

namespace clasp::validation {
namespace {

struct Member {
  const char* name;
  Field field;
};

constexpr Member kTriangleMembers[] = {
    {"clusterID", kClusterIdField},
    {"clusterFlags", kClusterFlagsField},
    {"triangleCount", kTriangleCountField},
    {"vertexCount", kVertexCountField},
    {"positionTruncateBitCount", kTruncatedBitsField},
    {"indexType", kIndexTypeField},
    {"opacityMicromapIndexType", kMicromapIndexTypeField},
    {"indexBufferStride", kIndexStrideField},
    {"vertexBufferStride", kVertexStrideField},
    {"geometryIndexAndFlagsBufferStride", kGeometryStrideField},
    {"opacityMicromapIndexBufferStride", kMicromapIndexStrideField},
};

constexpr Member kTriangleAddresses[] = {
    {"indexBuffer", kIndexBufferField},
    {"vertexBuffer", kVertexBufferField},
    {"geometryIndexAndFlagsBuffer", kGeometryBufferField},
    {"opacityMicromapArray", kMicromapArrayField},
    {"opacityMicromapIndexBuffer", kMicromapIndexBufferField},
};

Json enumerant(std::span<const registry::Enumerant> table, uint32_t value) {
  const registry::Enumerant* found = registry::find(table, value);
  return found != nullptr ? Json(found->name()) : Json(value);
}

Json geometryOf(uint32_t word) {
  const RecordView view(std::as_bytes(std::span(&word, 1)));
  return {{"geometryIndex", view[kGeometryIndexField]},
          {"reserved", view[kGeometryReservedField]},
          {"geometryFlags", view[kGeometryFlagsField]}};
}

class Lines {
 public:
  Lines(const CapturedBuild& build, const DumpFile& file) : build_(build), operation_(build.operation), file_(file) {}

  Json header() const {
    const Capture& capture = build_.capture;
    Json line = {{"record_type", recordName(operation_.op)},
                 {"input", input()},
                 {"addressResolutionFlags", operation_.indirect}};
    const std::array strides = {
        uint64_t{0}, uint64_t{0}, operation_.addressStride, operation_.sizeStride, operation_.recordStride,
        uint64_t{0}};
    for (uint32_t operand = 0; operand < kOperandCount; ++operand) {
      Json& member = line[operandName(operand)] = address(operation_.address[operand]);
      if (member.is_null()) continue;
      if (operand >= kAddressArray && operand <= kRecordArray) member["stride"] = strides.at(operand);
      if ((operation_.indirect >> operand & 1) != 0) member["target"] = address(capture.address[operand]);
    }
    line["contents_cut"] = build_.cutPayloads();
    return line;
  }

  Json record(size_t index) const {
    const CapturedRecord& record = build_.records[index];
    Json line = {{"event", "record"}, {"index", index}};
    addMembers(line, CapturedBuild::fieldsOf(record));
    if (operation_.op == kOpInstantiate && record.clusterId != kNoRecord) line["clusterID"] = record.clusterId;
    const bool finished = build_.capture.state == kHasOutputs;
    const bool hasAddresses = build_.capture.address[kAddressArray] != 0 && operation_.mode != kModeSizes;
    if (hasAddresses && (finished || operation_.mode == kModeExplicit))
      line["dstAddress"] = address(record.destination);
    if (finished && build_.capture.address[kSizeArray] != 0) line["dstSize"] = record.size;
    if (build_.isCut(record)) line["cut"] = true;
    operation_.op == kOpBottomLevel ? addReferences(line, record) : addTriangles(line, record);
    return line;
  }

 private:
  Json address(uint64_t value) const { return file_.address(value); }

  Json input() const {
    Json input = {{"maxAccelerationStructureCount", operation_.maxCount},
                  {"flags", operation_.flags},
                  {"opType", enumerant(registry::opTypes(), operation_.op)},
                  {"opMode", enumerant(registry::opModes(), operation_.mode)}};
    if (operation_.op == kOpMove) {
      input.update({{"type", enumerant(registry::objectTypes(), operation_.kind)},
                    {"noMoveOverlap", (operation_.traits & kNoMoveOverlap) != 0},
                    {"maxMovedBytes", operation_.maxMovedBytes}});
    } else if (operation_.op == kOpBottomLevel) {
      input.update({{"maxTotalClusterCount", operation_.maxTotalPrimitives},
                    {"maxClusterCountPerAccelerationStructure", operation_.maxPrimitives}});
    } else {
      input.update({{"vertexFormat", enumerant(registry::formats(), operation_.vertexFormat)},
                    {"maxGeometryIndexValue", operation_.maxGeometryIndex},
                    {"maxClusterUniqueGeometryCount", operation_.maxGeometries},
                    {"maxClusterTriangleCount", operation_.maxPrimitives},
                    {"maxClusterVertexCount", operation_.maxVertices},
                    {"maxTotalTriangleCount", operation_.maxTotalPrimitives},
                    {"maxTotalVertexCount", operation_.maxTotalVertices},
                    {"minPositionTruncateBitCount", operation_.minTruncatedBits}});
    }
    return input;
  }

  void addMembers(Json& line, RecordView fields) const {
    if (operation_.op == kOpMove || operation_.op == kOpGetIndices) {
      line[operation_.op == kOpMove ? "srcAccelerationStructure" : "clusterTemplateAddress"] =
          address(fields[kSourceField]);
    } else if (operation_.op == kOpBottomLevel) {
      line["clusterReferencesCount"] = fields[kReferenceCountField];
      line["clusterReferencesStride"] = fields[kReferenceStrideField];
      line["clusterReferences"] = address(fields[kReferencesField]);
    } else if (operation_.op == kOpInstantiate) {
      line["clusterIdOffset"] = fields[kClusterIdOffsetField];
      line["geometryIndexOffset"] = fields[kGeometryOffsetField];
      line["reserved"] = fields[kInstantiateReservedField];
      line["clusterTemplateAddress"] = address(fields[kTemplateAddressField]);
      line["vertexBuffer"] = {{"startAddress", address(fields[kVertexStartField])},
                              {"strideInBytes", fields[kVertexStartStrideField]}};
    } else {
      for (const auto& [name, field] : kTriangleMembers) line[name] = fields[field];
      line["baseGeometryIndexAndGeometryFlags"] = geometryOf(static_cast<uint32_t>(fields[kBaseGeometryField]));
      for (const auto& [name, field] : kTriangleAddresses) line[name] = address(fields[field]);
      if (operation_.op == kOpTemplate) line["instantiationBoundingBoxLimit"] = address(fields[kBoundsLimitField]);
    }
  }

  void addReferences(Json& line, const CapturedRecord& record) const {
    for (const auto halves : build_.elementsOf(record) | std::views::chunk(2)) {
      const uint64_t reference = uint64_t{halves[1]} << 32 | halves[0];
      line["references"].push_back(halves[1] != UINT32_MAX ? address(reference) : Json("unreadable"));
    }
  }

  void addTriangles(Json& line, const CapturedRecord& record) const {
    for (const std::span<const uint32_t> triangle : build_.elementsOf(record) | std::views::chunk(kTriangleWords)) {
      for (uint32_t word = kFirstIndexWord; word < kFirstPositionWord; ++word) {
        line["indices"].push_back(wasRead(triangle, word) ? Json(triangle[word]) : Json());
      }
      if (wasRead(triangle, kGeometryWord)) line["geometries"].push_back(geometryOf(triangle[kGeometryWord]));
    }
  }

  const CapturedBuild& build_;
  const Operation& operation_;
  const DumpFile& file_;
};

}  // namespace

void writeRecordLines(DumpFile& file, const CapturedBuild& build) {
  const Lines lines(build, file);
  file.writeHeader(lines.header());
  for (size_t i = 0; i < build.records.size(); ++i) file.write(lines.record(i));
}

}  // namespace clasp::validation
