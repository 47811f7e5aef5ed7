// Sparse arrays over the address space. Each is a forest of two-level trees, whose leaves appear when first written.
#include "validation/ledger/layout.h"

layout(buffer_reference, std430, buffer_reference_align = 16) readonly buffer EarlierRootRef { LedgerRoot value; };
layout(buffer_reference, std430, buffer_reference_align = 16) coherent buffer RootRef { LedgerRoot value; };
layout(buffer_reference, std430, buffer_reference_align = 16) coherent buffer StatusRef { LedgerStatus value; };

// The includer sets these.
uint64_t ledgerAddress;
uint granuleShift;
uint blockCapacity;

#define EARLIER_ROOT EarlierRootRef(ledgerAddress).value
#define ROOT RootRef(ledgerAddress).value
#define STATUS StatusRef(EARLIER_ROOT.status).value

// The arrays.
const uint kStarts = 1u;
const uint kCoarseEntries = 2u;
const uint kFineEntries = 3u;
const uint kFacts = 3u;  // Plus a scale from 1 to 6.

const uint kCoarseShift = 8u;
const uint kWindowGranulesShift = 9u;
const uint kLinkBits = 10u;
const uint kLinks = 1u << kLinkBits;
const uint kMostTreeProbes = 64u;
// Where a free block names the next. No lookup uses this word, so those of a sweep may still pass through the block.
const uint kFreeLinkOffset = 124u;

/// How many address bits one leaf covers.
uint spanShiftOf(uint array) {
  if (array == kStarts) return granuleShift + kWindowGranulesShift + 5u;
  if (array == kCoarseEntries) return kCoarseShift + 7u;
  return array == kFineEntries ? granuleShift + 7u : array - kFacts + 9u;
}

uint64_t blockAddress(uint block) {
  return perLane(EARLIER_ROOT.chunks[block / kBlocksPerChunk] + block % kBlocksPerChunk * kBlockBytes);
}

uint treeKeyOf(uint array, uint64_t leaf) { return uint(int64_t(leaf) >> 2u * kLinkBits) << 4u | array; }
uint firstTreeFor(uint key) { return key * 0x9E3779B1u >> 32u - findMSB(kTrees); }
uint64_t leafNumberOf(uint array, uint64_t address) { return uint64_t(int64_t(address) >> spanShiftOf(array)); }

// The last block of leaves' links that this thread has found. Such blocks are never freed.
uvec2 lastNode = uvec2(0u);
uint64_t lastNodeBlock;

/// A block, or one of the values below kFirstBlock.
uint findLeaf(uint array, uint64_t address) {
  uint64_t leaf = leafNumberOf(array, address);
  uvec2 node = uvec2(treeKeyOf(array, leaf), (uint(leaf) >> kLinkBits) % kLinks);
  if (node != lastNode) {
    uvec2 tree;
    uint probe = 0u;
    [[dont_unroll]] do {
      tree = loadPair(ledgerAddress + kTreesOffset + 8u * ((firstTreeFor(node.x) + probe) % kTrees));
    } while (++probe < kMostTreeProbes && tree.x != node.x && tree.x != 0u);
    uint link = tree.x == node.x ? tree.y : kNoBlock;
    if (link >= kFirstBlock) link = Word(blockAddress(link) + 4u * node.y).value;
    if (link < kFirstBlock) return link;
    lastNode = node;
    lastNodeBlock = blockAddress(link);
  }
  return Word(lastNodeBlock + 4u * (uint(leaf) % kLinks)).value;
}

/// Counts are taken before blocks, so a thread that overshoots can give its count back.
uint takeBlock() {
  bool reuses = int(ROOT.freeBlocks) > 0;
  if (reuses && int(atomicAdd(ROOT.freeBlocks, kNone)) <= 0) {
    atomicAdd(ROOT.freeBlocks, 1u);
    reuses = false;
  }
  [[dont_unroll]] for (uint attempt = 0u; reuses && attempt < 1u << 20u; ++attempt) {
    uint list = (threadIndex() + attempt) % kFreeLists;
    uint block = ROOT.freeLists[list];
    if (block == kNoBlock) continue;
    uint following = SharedWord(blockAddress(block) + kFreeLinkOffset).value;
    if (atomicCompSwap(ROOT.freeLists[list], block, following) == block) return block;
  }
  if (atomicAdd(ROOT.blocksPromised, 1u) < blockCapacity) return atomicAdd(ROOT.nextBlock, 1u);
  atomicAdd(ROOT.blocksPromised, kNone);
  return kNoBlock;
}

/// One thread makes the block while the others wait. It must not leave the loop from the branch that does so, or a
/// compiler could move that branch behind the loop, which its own subgroup's waiting lanes would then never leave.
uint claimLink(uint64_t place, uint sweptWord) {
  const uint kLongestWait = 1u << 26u;
  SharedWord link = SharedWord(place);
  uint seen = kNoBlock;
  uint failures = 0u;
  [[dont_unroll]] for (uint turn = 0u; turn < kLongestWait; ++turn) {
    seen = atomicOr(link.value, 0u);
    if (seen >= kFirstBlock || failures != 0u) break;
    if (seen != kBlockComing && atomicCompSwap(link.value, seen, kBlockComing) == seen) {
      uint block = takeBlock();
      if (block != kNoBlock) {
        uint64_t start = blockAddress(block);
        // Each entry of a leaf that was swept keeps saying so.
        uvec4 blank = uvec4(seen == kBlockSwept ? sweptWord : 0u, 0u, 0u, 0u);
        [[dont_unroll]] for (uint offset = 0u; offset < kBlockBytes; offset += 32u) {
          storeQuad(start + offset, blank);
          storeQuad(start + offset + 16u, uvec4(0u));
        }
      }
      memoryBarrierBuffer();
      atomicExchange(link.value, block != kNoBlock ? block : seen);
      failures += uint(block == kNoBlock);
    }
  }
  return seen;
}

/// Below kFirstBlock only if the pool is spent.
uint claimLeaf(uint array, uint64_t address, uint sweptWord) {
  uint link = findLeaf(array, address);
  if (link >= kFirstBlock) return link;
  uint64_t leaf = leafNumberOf(array, address);
  uint key = treeKeyOf(array, leaf);
  uint64_t place = 0u;
  [[dont_unroll]] for (uint probe = 0u; probe < kMostTreeProbes && place == 0u; ++probe) {
    uint tree = (firstTreeFor(key) + probe) % kTrees;
    uint found = ROOT.trees[2u * tree];
    if (found == 0u) found = atomicCompSwap(ROOT.trees[2u * tree], 0u, key);
    if (found == 0u || found == key) place = ledgerAddress + kTreesOffset + 8u * tree + 4u;
  }
  [[dont_unroll]] for (uint level = 0u; level < 3u && place != 0u; ++level) {
    link = SharedWord(place).value;
    if (link < kFirstBlock) link = claimLink(place, sweptWord);
    place = link >= kFirstBlock ? blockAddress(link) + 4u * ((uint(leaf) >> (level == 0u ? kLinkBits : 0u)) % kLinks)
                                : uint64_t(0u);
  }
  memoryBarrierBuffer();
  return link;
}

uint blocksUsed() { return ROOT.nextBlock - uint(max(int(ROOT.freeBlocks), 0)); }
