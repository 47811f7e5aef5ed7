#include "validation/features/cluster/diagnosis.h"

#include <algorithm>
#include <bit>
#include <format>

#include "schema/record_view.h"
#include "validation/engine/validated_device.h"
#include "validation/features/cluster/description.h"
#include "validation/features/cluster/protocol.h"

namespace clasp::validation {
namespace {

constexpr uint64_t kLargestStride = 512;

/// One way to read the excerpt.
struct Reading {
  uint32_t op;
  uint64_t stride;
  uint64_t offset = 0;
};

struct Score {
  uint32_t records = 0;
  uint32_t sensible = 0;
  uint32_t nonsense = 0;
  /// Of those, with more than one field that makes no sense.
  uint32_t hopeless = 0;
  /// Of all, with any such field.
  uint32_t flawed = 0;
};

class Diagnosis {
 public:
  Diagnosis(ValidatedDevice& device, const Excerpt& excerpt)
      : device_(device), words_(std::span(excerpt.words).first(excerpt.count)) {}

  Score score(Reading reading) const {
    const auto bytes = std::as_bytes(words_);
    Score sum;
    for (uint64_t at = reading.offset; at + recordBytes(reading.op) <= bytes.size(); at += reading.stride) {
      ++sum.records;
      const std::optional<int> bad = badFields(reading.op, RecordView(bytes.subspan(at)));
      if (!bad) continue;
      // One wrong field among many has a message of its own, which says more.
      const int tolerated = reading.op == kOpCluster || reading.op == kOpTemplate ? 1 : 0;
      ++(*bad > tolerated ? sum.nonsense : sum.sensible);
      if (*bad > 1) ++sum.hopeless;
      if (*bad > 0) ++sum.flawed;
    }
    return sum;
  }

  bool fits(Reading reading, uint32_t least) const {
    const Score sum = score(reading);
    return sum.nonsense == 0 && sum.sensible >= least && 2 * sum.sensible > sum.records;
  }

  std::optional<uint32_t> fill() const {
    const bool uniform = std::ranges::all_of(words_, [&](uint32_t word) { return word == words_.front(); });
    return uniform ? std::optional(words_.front()) : std::nullopt;
  }

 private:
  /// A destroyed buffer's address was read rightly, and has a message of its own.
  int isStray(uint64_t address) const { return device_.ownerOf(address, 0) ? 0 : 1; }
  int isStrayUnlessNull(uint64_t address) const { return address != 0 ? isStray(address) : 0; }

  /// Empty for an empty record, which may hold anything.
  std::optional<int> badFields(uint32_t op, RecordView record) const {
    if (op == kOpMove || op == kOpGetIndices) return isStray(record[kSourceField]);
    if (op == kOpInstantiate) {
      const uint64_t stride = record[kVertexStartStrideField] & UINT32_MAX;
      const uint64_t source = record[kTemplateAddressField];
      const int others = isStrayUnlessNull(record[kVertexStartField]) + (stride > UINT16_MAX ? 1 : 0);
      // A faulty build of templates leaves null addresses in records that are otherwise right.
      if (source == 0 && others == 0 && record[kVertexStartField] != 0) return std::nullopt;
      return isStray(source) + others;
    }
    if (op == kOpBottomLevel) {
      if (record[kReferenceCountField] == 0) return std::nullopt;
      return isStray(record[kReferencesField]) + (record[kReferenceStrideField] > UINT16_MAX ? 1 : 0);
    }
    if (record[kTriangleCountField] == 0) return std::nullopt;
    const auto& limits = device_.facts.limits;
    const std::array wrong = {
        record[kClusterFlagsField] > 1,
        record[kTriangleCountField] > limits.maxTrianglesPerCluster,
        record[kVertexCountField] == 0 || record[kVertexCountField] > limits.maxVerticesPerCluster,
        !std::has_single_bit(record[kIndexTypeField]) || record[kIndexTypeField] > sizeof(uint32_t),
        record.within(kBaseGeometryField, kGeometryReservedField) != 0,
    };
    // Addresses that are all wrong in the same way, such as offsets, count as one mistake.
    const int addresses = isStray(record[kIndexBufferField]) | isStrayUnlessNull(record[kVertexBufferField]);
    return static_cast<int>(std::ranges::count(wrong, true)) + addresses +
           isStrayUnlessNull(record[kGeometryBufferField]);
  }

  ValidatedDevice& device_;
  std::span<const uint32_t> words_;
};

std::string otherStride(const Diagnosis& diagnosis, Reading actual, uint64_t given) {
  for (uint64_t stride = recordBytes(actual.op); stride <= kLargestStride; stride += 4) {
    // Every second or third record being right is weaker evidence.
    if (!diagnosis.fits({actual.op, stride}, stride % actual.stride == 0 ? 3 : 2)) continue;
    const bool templates = actual.op == kOpCluster && stride == recordBytes(kOpTemplate);
    return std::format("They do at a stride of {}{}, but pCommandInfos->srcInfosArray.stride is {}{}.", stride,
                       templates ? ", the size of a template's record" : "", given,
                       given == 0 ? std::format(", which means {}", actual.stride) : "");
  }
  return "";
}

std::string otherType(const Diagnosis& diagnosis, Reading actual) {
  // The bits of an address can pass for a cluster's counts, so another type must fit without a flaw.
  const auto fits = [&](Reading reading) { return diagnosis.fits(reading, 2) && diagnosis.score(reading).flawed == 0; };
  // Those with the most fields first, since they fit by chance the least.
  for (const uint32_t op : {kOpCluster, kOpTemplate, kOpInstantiate, kOpBottomLevel, kOpMove}) {
    if (recordBytes(op) == recordBytes(actual.op)) continue;
    if (!fits({op, recordBytes(op)}) && (op == kOpMove || !fits({op, actual.stride}))) continue;
    return std::format("They do as {}, but this opType takes {}.", recordName(op), recordName(actual.op));
  }
  return "";
}

std::string otherStart(const Diagnosis& diagnosis, Reading actual) {
  for (uint64_t offset = 4; offset < std::min(actual.stride, kLargestStride); offset += 4) {
    if (!diagnosis.fits({actual.op, actual.stride, offset}, 2)) continue;
    return std::format("They do from {} bytes further on, so the array's address is probably off.", offset);
  }
  return "";
}

}  // namespace

std::optional<Finding> diagnoseRecords(ValidatedDevice& device, const CheckedCommand& command, const Excerpt& excerpt) {
  const Operation operation = command.argumentsAs<BuildArguments>().described;
  const Reading actual = {operation.op, std::max<uint64_t>(operation.recordStride, recordBytes(operation.op))};
  const Diagnosis diagnosis(device, excerpt);
  const Score sum = diagnosis.score(actual);
  // Misread records often look empty, and so say nothing either way.
  if (sum.records < 2 || sum.nonsense == 0 || 2 * sum.sensible > sum.records + 1) return std::nullopt;

  std::string cause;
  if (const std::optional<uint32_t> word = diagnosis.fill()) {
    cause = std::format("Every word of them is {:#x}, so they were probably never written.", *word);
  }
  if (cause.empty()) cause = otherStride(diagnosis, actual, operation.recordStride);
  if (cause.empty()) cause = otherType(diagnosis, actual);
  if (cause.empty()) cause = otherStart(diagnosis, actual);
  if (cause.empty() && 2 * sum.hopeless > sum.records) {
    cause = std::format(
        "No other stride or record type fits them, so they were probably never written, or not with the layout of {}.",
        recordName(actual.op));
  }
  if (cause.empty()) return std::nullopt;
  return Finding{kFaultMisread, {sum.nonsense, sum.records, excerpt.address}, cause};
}

}  // namespace clasp::validation
