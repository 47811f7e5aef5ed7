"""Embeds a folder's shaders as the arrays k<Name>Shader, which layer/gpu/packed_spirv.h unpacks.

Shaders are the largest part of a layer. General compressors do badly on them, since nearly every ID is new, so each
operand is stored as its distance from the same operand of the last such instruction, or from a recent ID.
"""

import argparse
import re
from collections.abc import Iterator
from pathlib import Path

from output import write

HEADER_WORDS = 5
NEAR = 32


def varint(value: int) -> Iterator[int]:
    while value >= 0x80:
        yield value & 0x7F | 0x80
        value >>= 7
    yield value


def zigzag(value: int) -> int:
    return 2 * value if value >= 0 else -2 * value - 1


def pack(words: list[int]) -> Iterator[int]:
    for word in words[:HEADER_WORDS]:
        yield from varint(word)
    last: dict[int, list[int]] = {}
    recent, start = 0, HEADER_WORDS
    while start < len(words):
        head, count = words[start], words[start] >> 16
        yield from varint(list(last).index(head) if head in last else len(last))
        if head not in last:
            yield from varint(head)
        before, last[head] = last.get(head, [0] * count), words[start : start + count]
        for place, word in enumerate(last[head][1:], 1):
            yield from varint(min(2 * zigzag(word - before[place]), 2 * zigzag(word - recent) + 1))
            if abs(word - recent) < NEAR or (place <= 2 and abs(word - before[place]) >= NEAR and word > recent):
                recent = word
        start += count


def array(listing: Path) -> str:
    name = "".join(word.capitalize() for word in listing.name.partition(".")[0].split("_"))
    words = [int(word, 16) for word in re.findall(r"0x[0-9a-f]{8}", listing.read_text(encoding="utf-8"))]
    return f"inline constexpr uint8_t k{name}Shader[] = {{{','.join(map(str, pack(words)))}}};"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("header", type=Path)
    parser.add_argument("namespace")
    parser.add_argument("listings", type=Path, nargs="+", help="glslang's output as hexadecimal words")
    arguments = parser.parse_args()
    arrays = [array(listing) for listing in arguments.listings]
    write(arguments.header, ["#pragma once", "#include <cstdint>", f"namespace {arguments.namespace} {{", *arrays, "}"])


if __name__ == "__main__":
    main()
