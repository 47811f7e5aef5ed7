"""Turns vk.xml into the simulator's table of what each device extension adds."""

import argparse
import xml.etree.ElementTree as ET
from pathlib import Path

from output import literal, write
from registry import is_vulkan, providers


def required(extension: ET.Element, tag: str) -> list[str]:
    return [e.attrib["name"] for block in extension.findall("require") if is_vulkan(block) for e in block.iter(tag)]


def tables(registry: ET.Element) -> list[str]:
    structs = {t.attrib["name"]: t for t in registry.findall("types/type[@category='struct']")}
    takes = {c.findtext("proto/name"): c.findtext("param/type") for c in registry.findall("commands/command")}
    spirv = registry.findall("spirvextensions/spirvextension")
    rows, features, queries = [], [], set()
    for extension in providers(registry):
        if extension.get("type") != "device" or "platform" in extension.attrib:
            continue
        name = extension.attrib["name"]
        revision = next(e for e in required(extension, "enum") if e.endswith("_SPEC_VERSION"))
        commands = required(extension, "command")
        queries |= {command[2:] for command in commands if takes.get(command) == "VkPhysicalDevice"}
        shaders = [s.attrib["name"] for s in spirv if s.find(f"enable[@extension='{name}']") is not None]
        words = literal(" ".join(commands + shaders))
        rows.append(f"{{{literal(name)}, {extension.attrib['number']}, {revision}, {words}}},")
        for struct in (structs[t] for t in required(extension, "type") if t in structs):
            struct = structs[struct.get("alias", struct.attrib["name"])]
            if "VkPhysicalDeviceFeatures2" in struct.get("structextends", ""):
                kind, _, *members = struct.findall("member")
                features.append(f"{{{extension.attrib['number']}, {kind.attrib['values']}, {len(members)}}},")
    return [
        "#define CLASP_EXTENSION_ROWS " + " ".join(rows),
        "#define CLASP_FEATURE_ROWS " + " ".join(features),
        "#define CLASP_EXTENSION_QUERIES(X) " + " ".join(f"X({name})" for name in sorted(queries)),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("registry", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    write(arguments.output, tables(ET.parse(arguments.registry).getroot()))


if __name__ == "__main__":
    main()
