#include "picture.h"

#include <fstream>
#include <stdexcept>

namespace {

constexpr uint32_t kColours = 256;

std::string bigEndian(size_t value) {
  return {static_cast<char>(value >> 24), static_cast<char>(value >> 16), static_cast<char>(value >> 8),
          static_cast<char>(value)};
}

std::string chunk(const std::string& type, const std::string& content) {
  uint32_t crc = UINT32_MAX;
  for (const char byte : type + content) {
    crc ^= static_cast<uint8_t>(byte);
    for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc % 2 * 0xEDB88320);
  }
  return bigEndian(content.size()) + type + content + bigEndian(~crc);
}

/// A zlib stream that doesn't compress, so that the demo needs no library.
std::string stored(const std::string& bytes) {
  constexpr size_t kMostInBlock = 0xFFFF;
  std::string stream = "\x78\x01";
  for (size_t first = 0; first < bytes.size(); first += kMostInBlock) {
    const std::string block = bytes.substr(first, kMostInBlock);
    stream += static_cast<char>(first + block.size() == bytes.size());
    for (const size_t length : {block.size(), ~block.size()})
      stream += {static_cast<char>(length), static_cast<char>(length >> 8)};
    stream += block;
  }
  constexpr uint32_t kAdlerPrime = 65521;
  uint32_t sum = 1;
  uint32_t sumOfSums = 0;
  for (const char byte : bytes) {
    sum = (sum + static_cast<uint8_t>(byte)) % kAdlerPrime;
    sumOfSums = (sumOfSums + sum) % kAdlerPrime;
  }
  return stream + bigEndian(sumOfSums << 16 | sum);
}

}  // namespace

void writePicture(const std::string& path, std::span<const int32_t> clusterIds, uint32_t side) {
  std::string palette = "\x18\x18\x20";  // The background.
  for (uint32_t colour = 1; colour < kColours; ++colour) {
    for (const uint32_t step : {67U, 109U, 151U}) palette += static_cast<char>(70 + colour * step % 179);
  }
  std::string rows;
  for (size_t i = 0; i < clusterIds.size(); ++i) {
    if (i % side == 0) rows += '\0';  // No filter.
    rows += static_cast<char>(clusterIds[i] < 0 ? 0 : 1 + clusterIds[i] % (kColours - 1));
  }
  const std::string eightBitsWithPalette = {8, 3, 0, 0, 0};
  std::ofstream file(path, std::ios::binary);
  file << "\x89PNG\r\n\x1A\n"
       << chunk("IHDR", bigEndian(side) + bigEndian(side) + eightBitsWithPalette) << chunk("PLTE", palette)
       << chunk("IDAT", stored(rows)) << chunk("IEND", "");
  if (!file.flush()) throw std::runtime_error("cannot write " + path);
}
