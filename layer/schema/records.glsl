// Reads the fields of records.h. A caller loads the 16 bytes that hold several, and takes each out of them.
#include "schema/records.h"

uint quadOffsetOf(Field field) { return field.offset / 128u * 16u; }
uint byteOffsetOf(Field field) { return field.offset / 8u; }
uint valueOf(uint word, Field field) { return bitfieldExtract(word, int(field.offset % 32u), int(field.width)); }
uint valueOf(uvec4 quad, Field field) { return valueOf(quad[field.offset / 32u % 4u], field); }

int signedValueOf(uvec4 quad, Field field) {
  return bitfieldExtract(int(quad[field.offset / 32u % 4u]), int(field.offset % 32u), int(field.width));
}

uint64_t addressOf(uvec4 quad, Field field) { return packUint2x32(field.offset % 128u == 0u ? quad.xy : quad.zw); }
