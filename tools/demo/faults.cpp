#include "faults.h"

namespace {

auto& templateRecord(const Scene& scene, size_t index) {
  return scene.templateRecords.as<VkClusterAccelerationStructureBuildTriangleClusterTemplateInfoNV>()[index];
}

auto& bottomLevelRecord(const Scene& scene) {
  return scene.bottomLevelRecord.as<VkClusterAccelerationStructureBuildClustersBottomLevelInfoNV>()[0];
}

/// Queries the sizes of the template build once more, with a changed input.
template <typename Change>
void queryWith(const Scene& scene, Change change) {
  VkClusterAccelerationStructureInputInfoNV input = scene.templates.info.input;
  VkAccelerationStructureBuildSizesInfoKHR sizes = scene.templates.sizes;
  change(input);
  KIT_COMMAND(scene.device, vkGetClusterAccelerationStructureBuildSizesNV)(scene.device.handle, &input, &sizes);
}

constexpr Fault kFaults[] = {
    {"wrong-union-member", "opInput points to the BLAS input in a template query",
     [](Scene& scene) {
       queryWith(scene, [&](auto& input) { input.opInput.pClustersBottomLevel = &scene.bottomLevelInput; });
     }},
    {"null-input", "opInput is left null",
     [](Scene& scene) { queryWith(scene, [](auto& input) { input.opInput = {}; }); }},
    {"missing-stype", "the input's sType is left 0", [](Scene& scene) { scene.templates.info.input.sType = {}; }},
    {"flag-without-extension", "a build flag's extension is not enabled",
     [](Scene& scene) { scene.templates.info.input.flags |= VK_BUILD_ACCELERATION_STRUCTURE_MOTION_BIT_NV; }},
    {"oversized-clusters", "the input declares more triangles than the device allows",
     [](Scene& scene) {
       auto triangles = scene.triangleInput;
       triangles.maxClusterTriangleCount = scene.device.limits.maxTrianglesPerCluster + 1;
       queryWith(scene, [&](auto& input) { input.opInput.pTriangleClusters = &triangles; });
     }},
    {"move-scratch", "a move's scratch memory is sized by buildScratchSize, which is 0",
     [](Scene& scene) { scene.compaction.info.scratchData = 0; }},
    {"scratch-offset", "an offset leaves too little scratch memory",
     [](Scene& scene) { scene.templates.info.scratchData += scene.device.limits.clusterScratchByteAlignment; }},
    {"missing-usage", "the scratch buffer lacks storage buffer usage",
     [](Scene& scene) { scene.templates.info.scratchData = scene.instantiation.objects.address; }},
    {"short-stride", "addresses are given 4 bytes each",
     [](Scene& scene) { scene.templates.info.dstAddressesArray.stride = 4; }},
    {"destroyed-buffer", "the index buffer is destroyed before the build runs",
     [](Scene& scene) { scene.indices.destroy(); }},
    {"index-type", "a record's indexType is a VkIndexType",
     [](Scene& scene) { templateRecord(scene, 7).indexType = VK_INDEX_TYPE_UINT16; }},
    {"vertex-count", "a record's vertexCount is its largest index",
     [](Scene& scene) { --templateRecord(scene, 7).vertexCount; }},
    {"overlapping-destinations", "a destination starts inside the cluster before it",
     [](Scene& scene) {
       const auto destinations = scene.instantiation.addresses.as<VkDeviceAddress>();
       destinations[8] = destinations[7] + scene.device.limits.clusterByteAlignment;
     }},
    {"outside-bounds", "the animation leaves the templates' bounding box",
     [](Scene& scene) { scene.waveHeight = 0.3F; }},
    {"blas-from-templates", "the BLAS references the templates instead of the clusters",
     [](Scene& scene) { bottomLevelRecord(scene).clusterReferences = scene.templates.addresses.address; }},
    {"stale-blas", "the clusters are rebuilt each frame, but the BLAS is not",
     [](Scene& scene) { scene.rebuildsBottomLevel = false; }},
    {"cluster-in-tlas", "the instance points at a cluster",
     [](Scene& scene) {
       scene.bottomLevel.info.dstAddressesArray = {};
       scene.instances.as<VkAccelerationStructureInstanceKHR>()[0].accelerationStructureReference =
           scene.compaction.objects.address;
     }},
    {"pipeline-without-clusters", "the ray tracing pipeline does not allow clusters",
     [](Scene& scene) { scene.tracerAllowsClusters = false; }},
};

}  // namespace

std::span<const Fault> faults() { return kFaults; }
