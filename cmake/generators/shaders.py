"""Embeds a folder's shaders as the arrays k<Name>Shader, which layer/gpu/packed_spirv.h unpacks.

Nearly every word of SPIR-V fits in 16 bits, and shaders are the largest part of a layer.
"""

import argparse
import re
from collections.abc import Iterator
from pathlib import Path

from output import write

SHORT_INSTRUCTION = 0x8000
ESCAPE = 0xFFFF


def pack(words: list[int]) -> Iterator[int]:
    for word in words:
        high, low = divmod(word, 1 << 16)
        if word < SHORT_INSTRUCTION:
            yield word
        elif high < 31 and low < 1024:
            yield SHORT_INSTRUCTION | high << 10 | low
        else:
            yield from (ESCAPE, high, low)


def array(listing: Path) -> str:
    name = "".join(word.capitalize() for word in listing.name.partition(".")[0].split("_"))
    words = [int(word, 16) for word in re.findall(r"0x[0-9a-f]{8}", listing.read_text(encoding="utf-8"))]
    return f"inline constexpr uint16_t k{name}Shader[] = {{{','.join(map(str, pack(words)))}}};"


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
