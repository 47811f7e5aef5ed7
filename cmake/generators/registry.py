"""Turns vk.xml into the tables that layer/vk/registry.h declares, and the members of the dispatch table."""

import argparse
import xml.etree.ElementTree as ET
from dataclasses import dataclass, field
from pathlib import Path

from output import literal, write

ENUMS = {
    "structureTypes": "VkStructureType",
    "formats": "VkFormat",
    "buildFlags": "VkBuildAccelerationStructureFlagBitsKHR",
    "opTypes": "VkClusterAccelerationStructureOpTypeNV",
    "opModes": "VkClusterAccelerationStructureOpModeNV",
    "objectTypes": "VkClusterAccelerationStructureTypeNV",
    "resolutionFlags": "VkClusterAccelerationStructureAddressResolutionFlagBitsNV",
}
# The layers copy the pNext chains of these structures.
COPIED_CHAINS = {"VkDeviceCreateInfo", "VkRayTracingPipelineCreateInfoKHR", "VkPipelineShaderStageCreateInfo"}
DEVICE_HANDLES = {"VkDevice", "VkQueue", "VkCommandBuffer"}
# These may be newer than the headers, so they are listed whatever the registry says.
OPAQUE_COMMANDS = {
    "CmdEndRendering2": ["vkCmdEndRendering2EXT", "vkCmdEndRendering2KHR"],
    "CmdBeginConditionalRendering2": ["vkCmdBeginConditionalRendering2EXT"],
    "GetDeviceFaultReports": ["vkGetDeviceFaultReportsKHR"],
}
EXTENSION_BASE = 1_000_000_000


@dataclass
class Enumerant:
    value: int
    # Versions and extensions, any of which makes the value valid. None: it comes with its type.
    providers: list[str] = field(default_factory=list)


def is_vulkan(element: ET.Element) -> bool:
    return "vulkan" in element.get("supported", element.get("api", "vulkan")).split(",")


def providers(registry: ET.Element) -> list[ET.Element]:
    return [p for p in registry.findall("feature") + registry.findall("extensions/extension") if is_vulkan(p)]


def value_of(enum: ET.Element, extension_number: str) -> int:
    if "bitpos" in enum.attrib:
        return 1 << int(enum.attrib["bitpos"])
    if "offset" in enum.attrib:
        return EXTENSION_BASE + 1000 * (int(enum.get("extnumber", extension_number)) - 1) + int(enum.attrib["offset"])
    return int(enum.attrib["value"], 0)


def enumerants(registry: ET.Element, type_name: str) -> dict[str, Enumerant]:
    base = [e for e in registry.findall(f"enums[@name='{type_name}']/enum") if "alias" not in e.attrib]
    found = {e.attrib["name"]: Enumerant(value_of(e, "")) for e in base}
    unconditional = set(found)
    added = [(p, e) for p in providers(registry) for e in p.findall(f"require/enum[@extends='{type_name}']")]
    aliases = {e.attrib["name"]: e.attrib["alias"] for _, e in added if "alias" in e.attrib}
    for provider, enum in added:
        if "alias" not in enum.attrib:
            found.setdefault(enum.attrib["name"], Enumerant(value_of(enum, provider.get("number", ""))))
    for provider, enum in added:
        name = enum.attrib["name"]
        while name in aliases:
            name = aliases[name]
        if name in found and name not in unconditional:
            # The registry splits each core version into VK_BASE_VERSION_, VK_COMPUTE_VERSION_ and others.
            _, is_version, version = provider.attrib["name"].partition("_VERSION_")
            found[name].providers.append(f"VK_VERSION_{version}" if is_version else provider.attrib["name"])
    return found


class Texts:
    """Strings end to end, each once."""

    def __init__(self) -> None:
        self.characters = bytearray()
        self.offsets: dict[str, int] = {}

    def offset_of(self, text: str) -> int:
        if text not in self.offsets:
            self.offsets[text] = len(self.characters)
            self.characters += text.encode("ascii") + b"\0"
        return self.offsets[text]

    def definition(self) -> str:
        # As numbers, since MSVC limits the length of a string literal.
        return f"constexpr char kTexts[] = {{{','.join(map(str, self.characters))}}};"


def enum_table(registry: ET.Element, function: str, type_name: str, texts: Texts) -> list[str]:
    rows = []
    for name, e in sorted(enumerants(registry, type_name).items(), key=lambda item: item[1].value):
        needs = "" if type_name == "VkStructureType" else " ".join(sorted(set(e.providers)))
        rows.append(f"{{{e.value}u, {texts.offset_of(name)}, {texts.offset_of(needs)}}},")
    head = f"std::span<const Enumerant> {function}() {{ static constexpr Enumerant table[] = {{"
    return [head, *rows, "}; return table; }"]


def in_core_header(registry: ET.Element, tag: str) -> set[str]:
    portable = [p for p in providers(registry) if "platform" not in p.attrib]
    return {e.attrib["name"] for p in portable for r in p.findall("require") if is_vulkan(r) for e in r.iter(tag)}


def device_commands(registry: ET.Element) -> list[str]:
    declared = in_core_header(registry, "command") - {name for names in OPAQUE_COMMANDS.values() for name in names}
    commands = [command for command in registry.findall("commands/command") if is_vulkan(command)]
    typed = [c.findtext("proto/name", "") for c in commands if c.findtext("param/type") in DEVICE_HANDLES]
    spellings = {name: [name] for name in typed if name in declared}
    for command in commands:
        if command.get("alias") in spellings:
            spellings[command.attrib["alias"]].append(command.attrib["name"])
    members = list(spellings.values()) + [[f"vk{member}", *names] for member, names in OPAQUE_COMMANDS.items()]
    slots = sorted((name, slot) for slot, names in enumerate(members) for name in names)
    return [
        "#define CLASP_DEVICE_COMMANDS(X) " + " ".join(f"X({name[2:]})" for name in spellings),
        "#define CLASP_OPAQUE_COMMANDS(X) " + " ".join(f"X({member})" for member in OPAQUE_COMMANDS),
        "#define CLASP_DEVICE_COMMAND_NAMES " + ", ".join(f"{{{literal(name)}, {slot}}}" for name, slot in slots),
    ]


def structure_sizes(registry: ET.Element) -> list[str]:
    declared = in_core_header(registry, "type")
    cases = []
    for struct in registry.findall("types/type[@structextends]"):
        name = struct.attrib["name"]
        if name in declared and COPIED_CHAINS & set(struct.attrib["structextends"].split(",")):
            cases.append(f"case {struct.findall('member')[0].attrib['values']}: return sizeof({name});")
    return ["size_t structureSize(VkStructureType type) { switch (type) {", *cases, "default: return 0; } }"]


def extension_table(registry: ET.Element) -> list[str]:
    names = [literal(p.attrib["name"]) + "," for p in providers(registry) if p.tag == "extension"]
    head = "std::span<const std::string_view> extensions() { static constexpr std::string_view table[] = {"
    return [head, *names, "}; return table; }"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("registry", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    registry = ET.parse(arguments.registry).getroot()
    texts = Texts()
    lines = [line for function, name in ENUMS.items() for line in enum_table(registry, function, name, texts)]
    lines.append(texts.definition())
    write(arguments.output / "registry_tables.inc", lines + structure_sizes(registry) + extension_table(registry))
    write(arguments.output / "device_commands.inc", device_commands(registry))


if __name__ == "__main__":
    main()
