// VkClusterAccelerationStructureInputInfoNV and the structures that it points to, through both commands.
#ifndef _WIN32
#include <sys/mman.h>
#endif

#include "support/program.h"

namespace clasp::test {
namespace {

class InputRules : public testing::TestWithParam<bool> {
 protected:
  static Messages call(Program& program, const Operation& operation) {
    return GetParam() ? program.record(operation) : program.query(operation);
  }

  /// Also expects the call to reach the driver, or to be withheld.
  static Messages call(Program& program, const Operation& operation, bool forwarded) {
    const std::atomic<int>& calls = GetParam() ? program.script.builds : program.script.queries;
    const int before = calls;
    Messages messages = call(program, operation);
    EXPECT_EQ(calls - before, forwarded ? 1 : 0);
    if (!forwarded) {
      EXPECT_SAYS(messages, "not forwarded");
    }
    return messages;
  }

  static void forEachOperation(const std::function<void(Program&, Operation&)>& test) {
    Program program(hostOnly());
    for (const Op op : kOps) {
      for (const Mode mode : kModes) {
        SCOPED_TRACE(std::format("opType {}, opMode {}", +op, +mode));
        test(program, program.any(op, mode));
      }
    }
  }

  static std::string pointerRule(const Operation& operation) {
    const Op op = operation.info.input.opType;
    const char* member = op == kMove          ? "pMoveObjects"
                         : op == kBottomLevel ? "pClustersBottomLevel"
                                              : "pTriangleClusters";
    return std::format("VUID-VkClusterAccelerationStructureInputInfoNV-{}-parameter", member);
  }

  static void pointAt(Operation& operation, const void* pointer) {
    std::memcpy(&operation.info.input.opInput, static_cast<const void*>(&pointer), sizeof pointer);
  }
};

INSTANTIATE_TEST_SUITE_P(, InputRules, testing::Bool(), [](const auto& is) { return is.param ? "Build" : "Query"; });

TEST_P(InputRules, ValidInputIsSilentAndForwarded) {
  forEachOperation([](Program& program, Operation& operation) {
    call(program, operation);
    EXPECT_SILENT(call(program, operation, true));
  });
}

TEST_P(InputRules, StructureType) {
  forEachOperation([](Program& program, Operation& operation) {
    operation.info.input.sType = {};
    EXPECT_ONLY(call(program, operation, true), "VUID-VkClusterAccelerationStructureInputInfoNV-sType-sType");
  });
}

TEST_P(InputRules, Chain) {
  forEachOperation([](Program& program, Operation& operation) {
    VkBaseOutStructure link = {VK_STRUCTURE_TYPE_MEMORY_BARRIER};
    operation.info.input.pNext = &link;
    const Messages messages = call(program, operation, true);
    EXPECT_ONLY(messages, "VUID-VkClusterAccelerationStructureInputInfoNV-pNext-pNext");
    EXPECT_SAYS(messages, "VK_STRUCTURE_TYPE_MEMORY_BARRIER");
  });
}

TEST_P(InputRules, ChainThatWouldHangOrCrashTheDriverIsWithheld) {
  Program program(hostOnly());
  Operation& operation = program.clusters();
  VkBaseOutStructure links[2] = {{VK_STRUCTURE_TYPE_MEMORY_BARRIER, &links[1]}, {{}, &links[0]}};
  operation.info.input.pNext = links;
  EXPECT_ONLY(call(program, operation, false), "InputInfoNV-pNext-pNext");
  links[1].pNext = std::bit_cast<VkBaseOutStructure*>(kNowhere);
  EXPECT_ONLY(call(program, operation, false), "InputInfoNV-pNext-pNext");
  operation.info.input.pNext = links[1].pNext;
  EXPECT_ONLY(call(program, operation, false), "InputInfoNV-pNext-pNext");
}

TEST_P(InputRules, Flags) {
  forEachOperation([](Program& program, Operation& operation) {
    operation.info.input.flags = VK_BUILD_ACCELERATION_STRUCTURE_LOW_MEMORY_BIT_KHR;
    EXPECT_SILENT(call(program, operation));
    operation.info.input.flags |= 1U << 30;
    const Messages messages = call(program, operation, true);
    EXPECT_ONLY(messages, "VUID-VkClusterAccelerationStructureInputInfoNV-flags-parameter");
    EXPECT_SAYS(messages, "0x40000000 is not in");
  });
}

TEST_P(InputRules, FlagNeedsItsExtension) {
  for (const bool enabled : {false, true}) {
    Program program(
        hostOnly({.extensions = std::vector<const char*>(enabled ? 1 : 0, "VK_NV_ray_tracing_motion_blur")}));
    Operation& operation = program.clusters();
    operation.info.input.flags = VK_BUILD_ACCELERATION_STRUCTURE_MOTION_BIT_NV;
    const Messages messages = call(program, operation);
    if (enabled) {
      EXPECT_SILENT(messages);
    } else {
      EXPECT_ONLY(messages, "InputInfoNV-flags-parameter");
      EXPECT_SAYS(messages, "needs VK_NV_ray_tracing_motion_blur");
    }
  }
}

TEST_P(InputRules, UnknownValuesAreOnlyWarningsOnANewerDevice) {
  Choices newerRevision = hostOnly();
  newerRevision.script = [](Script& script) { script.addedRevisions = 100; };
  for (const Choices& choices : {newerRevision, hostOnly({.extensions = {kFutureExtension}})}) {
    Program program(choices);
    Operation& operation = program.clusters();
    operation.info.input.flags = 1U << 30;
    setBits(operation.info.input.opType, 77);
    const Messages messages = call(program, operation, true);
    EXPECT_ONLY(messages, "flags-parameter", "opType-parameter");
    EXPECT_TRUE(std::ranges::none_of(messages, &Message::isError));
  }
}

TEST_P(InputRules, OpType) {
  forEachOperation([](Program& program, Operation& operation) {
    for (const uint32_t op : {kGetIndices + 1U, 0x7FFFFFFFU, 0xFFFFFFFFU}) {
      setBits(operation.info.input.opType, op);
      EXPECT_ONLY(call(program, operation, false), "VUID-VkClusterAccelerationStructureInputInfoNV-opType-parameter");
    }
  });
}

TEST_P(InputRules, OpMode) {
  forEachOperation([](Program& program, Operation& operation) {
    for (const uint32_t mode : {kComputeSizes + 1U, 0xFFFFFFFFU}) {
      setBits(operation.info.input.opMode, mode);
      EXPECT_ONLY(call(program, operation, true), "VUID-VkClusterAccelerationStructureInputInfoNV-opMode-parameter");
    }
  });
}

TEST_P(InputRules, OpInputMustBeReadable) {
  forEachOperation([](Program& program, Operation& operation) {
    const std::pair<const void*, const char*> cases[] = {
        {nullptr, "is NULL"},
        {reinterpret_cast<const char*>(&operation.triangles) + 4, "misaligned"},
        {std::bit_cast<const void*>(kNowhere), "not readable"},
        {std::bit_cast<const void*>(uintptr_t{16}), "not readable"},
        {std::bit_cast<const void*>(~uintptr_t{7}), "not readable"}};
    for (const auto& [pointer, reason] : cases) {
      pointAt(operation, pointer);
      const Messages messages = call(program, operation, false);
      EXPECT_ONLY(messages, pointerRule(operation));
      EXPECT_SAYS(messages, reason);
    }
  });
}

#ifndef _WIN32
TEST_P(InputRules, OpInputMayEndExactlyAtTheEndOfAMapping) {
  constexpr size_t kPage = 4096;
  auto* pages =
      static_cast<char*>(mmap(nullptr, 2 * kPage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  ASSERT_EQ(mprotect(pages + kPage, kPage, PROT_NONE), 0);
  Program program(hostOnly());
  Operation& operation = program.clusters();
  constexpr size_t kSize = sizeof operation.triangles;
  pointAt(operation, std::memcpy(pages + kPage - kSize, &operation.triangles, kSize));
  EXPECT_SILENT(call(program, operation));
  pointAt(operation, std::memcpy(pages + kPage - kSize + 8, &operation.triangles, kSize - 8));
  EXPECT_ONLY(call(program, operation, false), pointerRule(operation));
  munmap(pages, 2 * kPage);
}
#endif

TEST_P(InputRules, WrongUnionMember) {
  forEachOperation([](Program& program, Operation& operation) {
    const void* right = operation.info.input.opInput.pMoveObjects;
    for (const void* wrong :
         std::array<const void*, 3>{&operation.move, &operation.bottomLevel, &operation.triangles}) {
      if (wrong == right) continue;
      pointAt(operation, wrong);
      EXPECT_ONLY(call(program, operation, false), pointerRule(operation));
    }
  });
}

TEST_P(InputRules, HeadersOfTheThreeStructures) {
  forEachOperation([](Program& program, Operation& operation) {
    const Op op = operation.info.input.opType;
    const std::string name = op == kMove          ? "MoveObjectsInputNV"
                             : op == kBottomLevel ? "ClustersBottomLevelInputNV"
                                                  : "TriangleClusterInputNV";
    VkBaseOutStructure link = {};
    operation.move.pNext = operation.bottomLevel.pNext = operation.triangles.pNext = &link;
    EXPECT_ONLY(call(program, operation, true), name + "-pNext-pNext");
    // A forgotten sType is not the wrong member, so checking goes on.
    operation.move.sType = operation.bottomLevel.sType = operation.triangles.sType = {};
    EXPECT_ONLY(call(program, operation, true), name + "-sType-sType", name + "-pNext-pNext");
  });
}

TEST_P(InputRules, VertexFormat) {
  Program program(hostOnly());
  Operation& operation = program.clusters();
  operation.triangles.vertexFormat = VK_FORMAT_R16G16B16A16_SNORM;
  EXPECT_SILENT(call(program, operation));
  operation.triangles.vertexFormat = VK_FORMAT_D32_SFLOAT;
  EXPECT_ONLY(call(program, operation), "vertexFormat-10439");
  operation.triangles.vertexFormat = VK_FORMAT_UNDEFINED;
  EXPECT_ONLY(call(program, operation), "vertexFormat-10439");
  operation.triangles.vertexFormat = VK_FORMAT_PVRTC1_2BPP_UNORM_BLOCK_IMG;
  EXPECT_ONLY(call(program, operation), "vertexFormat-parameter");
  setBits(operation.triangles.vertexFormat, 999);
  EXPECT_ONLY(call(program, operation), "vertexFormat-parameter");
}

TEST_P(InputRules, LimitsComeFromTheDevice) {
  Choices choices = hostOnly();
  choices.simulator.insert({{"max_triangles_per_cluster", "100"}, {"max_vertices_per_cluster", "90"}});
  Program program(choices);
  Operation& operation = program.clusters(kImplicit, {1, 100, 90});
  operation.triangles.minPositionTruncateBitCount = 32;
  EXPECT_SILENT(call(program, operation));
  for (const auto& [field, id] : {std::pair{&operation.triangles.maxClusterTriangleCount, "10440"},
                                  {&operation.triangles.maxClusterVertexCount, "10441"},
                                  {&operation.triangles.minPositionTruncateBitCount, "10442"}}) {
    const Change change(*field, *field + 1);
    EXPECT_ONLY(call(program, operation, true), id);
  }
}

TEST_P(InputRules, MovedType) {
  Program program(hostOnly());
  Operation& operation = program.move(program.templates());
  EXPECT_SILENT(call(program, operation));
  setBits(operation.move.type, operation.move.type + 1U);
  EXPECT_ONLY(call(program, operation), "MoveObjectsInputNV-type-parameter");
}

TEST_P(InputRules, FeatureMustBeEnabled) {
  Program program(hostOnly({.clusterFeature = false}));
  const Operation& operation = program.clusters();
  EXPECT_ONLY(program.take(), "clusterAccelerationStructure-10438");
  EXPECT_ONLY(call(program, operation, true), GetParam() ? "10443" : "10438");
}

TEST_P(InputRules, CallbackCanSkipTheCall) {
  Program program(hostOnly());
  Operation& operation = program.clusters();
  operation.info.input.sType = {};
  program.inbox.asksToSkip = true;
  const int before = program.script.builds + program.script.queries;
  EXPECT_ONLY(call(program, operation), "sType-sType");
  EXPECT_EQ(program.script.builds + program.script.queries, before);
}

}  // namespace
}  // namespace clasp::test
