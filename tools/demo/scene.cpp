#include "scene.h"

#include <algorithm>
#include <stdexcept>

namespace {

constexpr uint32_t kAnimate[] = {
#include "spirv/clasp-demo/animate.comp.inc"
};
constexpr uint32_t kGenerate[] = {
#include "spirv/clasp-demo/trace.rgen.inc"
};
constexpr uint32_t kMiss[] = {
#include "spirv/clasp-demo/trace.rmiss.inc"
};
constexpr uint32_t kHit[] = {
#include "spirv/clasp-demo/trace.rchit.inc"
};

using TemplateRecord = VkClusterAccelerationStructureBuildTriangleClusterTemplateInfoNV;
using InstantiateRecord = VkClusterAccelerationStructureInstantiateClusterInfoNV;
using BottomLevelRecord = VkClusterAccelerationStructureBuildClustersBottomLevelInfoNV;

constexpr auto kImplicit = VK_CLUSTER_ACCELERATION_STRUCTURE_OP_MODE_IMPLICIT_DESTINATIONS_NV;
constexpr auto kExplicit = VK_CLUSTER_ACCELERATION_STRUCTURE_OP_MODE_EXPLICIT_DESTINATIONS_NV;

}  // namespace

VkAccelerationStructureInstanceKHR tiltedInstance() {
  VkAccelerationStructureInstanceKHR instance = kit::Structure::instanceOf(0);
  instance.transform = {{{0.6F, 0.35F, 0, 0.025F}, {0.23F, -0.39F, -0.53F, 0.58F}, {0.27F, -0.46F, 0.45F, 0}}};
  return instance;
}

Scene::Scene(const kit::Device& gpu)
    : device(gpu),
      templateRecords(device, clusterCount * sizeof(TemplateRecord), kit::kBuildInput, "template records"),
      instantiateRecords(device, clusterCount * sizeof(InstantiateRecord), kit::kStorage | kit::kBuildInput,
                         "instantiation records"),
      bottomLevelRecord(device, sizeof(BottomLevelRecord), kit::kBuildInput, "BLAS record"),
      triangleInput{
          .sType = VK_STRUCTURE_TYPE_CLUSTER_ACCELERATION_STRUCTURE_TRIANGLE_CLUSTER_INPUT_NV,
          .vertexFormat = VK_FORMAT_R32G32B32_SFLOAT,
          .maxClusterUniqueGeometryCount = 1,
          .maxClusterTriangleCount = kClusterTriangles,
          .maxClusterVertexCount = kClusterVertices,
          .maxTotalTriangleCount = clusterCount * kClusterTriangles,
          .maxTotalVertexCount = clusterCount * kClusterVertices,
      },
      templates(device, "templates", clusterCount,
                VK_CLUSTER_ACCELERATION_STRUCTURE_OP_TYPE_BUILD_TRIANGLE_CLUSTER_TEMPLATE_NV, kImplicit,
                {.pTriangleClusters = &triangleInput}),
      instantiation(device, "clusters", clusterCount,
                    VK_CLUSTER_ACCELERATION_STRUCTURE_OP_TYPE_INSTANTIATE_TRIANGLE_CLUSTER_NV, kExplicit,
                    {.pTriangleClusters = &triangleInput}),
      moveInput{VK_STRUCTURE_TYPE_CLUSTER_ACCELERATION_STRUCTURE_MOVE_OBJECTS_INPUT_NV, nullptr,
                VK_CLUSTER_ACCELERATION_STRUCTURE_TYPE_TRIANGLE_CLUSTER_NV, VK_TRUE, instantiation.objects.size},
      compaction(device, "compacted clusters", clusterCount, VK_CLUSTER_ACCELERATION_STRUCTURE_OP_TYPE_MOVE_OBJECTS_NV,
                 kImplicit, {.pMoveObjects = &moveInput}),
      bottomLevelInput{VK_STRUCTURE_TYPE_CLUSTER_ACCELERATION_STRUCTURE_CLUSTERS_BOTTOM_LEVEL_INPUT_NV, nullptr,
                       clusterCount, clusterCount},
      bottomLevel(device, "BLAS", 1, VK_CLUSTER_ACCELERATION_STRUCTURE_OP_TYPE_BUILD_CLUSTERS_BOTTOM_LEVEL_NV,
                  kImplicit, {.pClustersBottomLevel = &bottomLevelInput}),
      animation(device, kAnimate) {
  for (uint32_t i = 0; i < clusterCount; ++i) {
    templateRecords.as<TemplateRecord>()[i] = {
        .clusterID = i,
        .triangleCount = mesh.clusters[i].triangles & 0x1FF,
        .vertexCount = mesh.clusters[i].vertices & 0x1FF,
        .indexType = VK_CLUSTER_ACCELERATION_STRUCTURE_INDEX_FORMAT_8BIT_NV,
        .indexBuffer = indices.address + mesh.clusters[i].firstIndex,
        .instantiationBoundingBoxLimit = bounds.address,
    };
  }
  bottomLevelRecord.as<BottomLevelRecord>()[0] = {clusterCount, sizeof(VkDeviceAddress), compaction.addresses.address};

  // Each operation reads the addresses that the one before it wrote, and the BLAS's goes straight into the instance.
  templates.info.srcInfosArray = templateRecords.region(sizeof(TemplateRecord));
  instantiation.info.srcInfosArray = instantiateRecords.region(sizeof(InstantiateRecord));
  instantiation.info.srcInfosCount = instantiateCount.address;
  compaction.info.srcInfosArray = instantiation.addresses.region(sizeof(VkDeviceAddress));
  bottomLevel.info.srcInfosArray = bottomLevelRecord.region(sizeof(BottomLevelRecord));
  bottomLevel.info.dstAddressesArray = {
      instances.address + offsetof(VkAccelerationStructureInstanceKHR, accelerationStructureReference),
      sizeof(VkAccelerationStructureInstanceKHR), sizeof(VkDeviceAddress)};
  device.name(VK_OBJECT_TYPE_COMMAND_BUFFER, commands.handle, "scene");
}

void Scene::record(const char* label, const Operation& operation) const {
  commands.beginLabel(label);
  commands.build(operation.info);
  commands.endLabel();
  commands.barrier();
}

void Scene::load() {
  tracer.emplace(device, kit::RayShaders{kGenerate, kMiss, kHit}, tracerAllowsClusters);
  commands.begin();
  record("build templates", templates);
  commands.finish();
}

size_t Scene::renderFrame(float time) {
  struct Animation {
    VkDeviceAddress rest, moved, templates, records, count;
    float time, height;
  };
  if (!tracer) throw std::logic_error("the scene is not loaded");
  commands.begin();
  animation.bind(commands);
  animation.push(commands, Animation{restVertices.address, vertices.address, templates.addresses.address,
                                     instantiateRecords.address, instantiateCount.address, time, waveHeight});
  vkCmdDispatch(commands.handle, clusterCount, 1, 1);
  commands.barrier();

  record("instantiate", instantiation);
  record("compact", compaction);
  if (framesRendered_++ == 0 || rebuildsBottomLevel) record("build BLAS", bottomLevel);
  topLevel.build(commands);
  commands.barrier();

  tracer->bind(commands);
  tracer->push(commands, std::array{topLevel.address, image.address});
  tracer->trace(commands, kImageSide, kImageSide);
  commands.finish();
  const auto pixels = image.as<int32_t>();
  return std::count_if(pixels.begin(), pixels.end(), [](int32_t clusterId) { return clusterId >= 0; });
}
