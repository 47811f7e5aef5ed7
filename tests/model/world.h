// What is alive at each address, kept in the plainest way and with no knowledge of the ledger.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <vector>

namespace clasp::test {

enum class Kind : uint8_t { kCluster, kTemplate, kBottomLevel };

/// An object as something else remembers it. An identity of 0 is one that was bad already, and is not followed.
struct Link {
  uint64_t address;
  uint64_t identity;
};

struct Object {
  Kind kind;
  uint64_t size;
  uint64_t identity;
  uint32_t triangles = 0;
  std::vector<Link> clusters;
};

class World {
 public:
  void overwrite(uint64_t start, uint64_t bytes) {
    std::erase_if(alive, [&](const auto& entry) {
      return entry.first < start + bytes && start < entry.first + entry.second.size;
    });
  }

  void place(uint64_t address, Object object) {
    overwrite(address, object.size);
    alive[address] = std::move(object);
    everUsed.push_back(address);
  }

  const Object* find(uint64_t address, Kind kind) const {
    const auto found = alive.find(address);
    return found != alive.end() && found->second.kind == kind ? &found->second : nullptr;
  }

  /// Whether it is the very BLAS that was linked, and so are all its clusters.
  bool isSound(Link link) const {
    const Object* bottomLevel = find(link.address, Kind::kBottomLevel);
    if (bottomLevel == nullptr || bottomLevel->identity != link.identity) return false;
    return std::ranges::all_of(bottomLevel->clusters, [&](Link member) {
      const Object* cluster = find(member.address, Kind::kCluster);
      return member.identity == 0 || (cluster != nullptr && cluster->identity == member.identity);
    });
  }

  std::map<uint64_t, Object> alive;
  std::vector<uint64_t> everUsed;
  uint64_t identities = 0;
};

}  // namespace clasp::test
