"""Turns vk.xml into what the simulator needs in order to repeat a command later: see simulator/split/kept.h."""

import argparse
import re
import xml.etree.ElementTree as ET
from pathlib import Path

from output import write
from registry import OPAQUE_COMMANDS, in_core_header, is_vulkan

# Labels may span command buffers, and the loader routes some of them past a layer's device hooks. So all of them stay
# in the program's own command buffer, where they remain balanced.
LABELS = re.compile("DebugUtilsLabel|DebugMarker")
SUBMISSIONS = ["VkSubmitInfo", "VkSubmitInfo2", "VkBindSparseInfo"]
# The registry doesn't say which of their pointers are in use, or how much they point to.
PREPARED = {"VkWriteDescriptorSet", "VkPushDescriptorSetWithTemplateInfo"}


def name_of(field: ET.Element) -> str:
    return field.findtext("name", "")


def declaration(field: ET.Element) -> str:
    return (field.text or "") + "".join((c.text or "") * (c.tag != "comment") + (c.tail or "") for c in field)


class Copier:
    def __init__(self, registry: ET.Element):
        declared = in_core_header(registry, "type")
        types = [t for t in registry.findall("types/type[@category='struct']") if t.get("name") in declared]
        self.structs = {t.attrib["name"]: t for t in types if "alias" not in t.attrib}
        self.bodies: dict[str, list[str]] = {}
        self.chained: set[str] = set()

    def members(self, struct: str) -> list[ET.Element]:
        return [m for m in self.structs[struct].findall("member") if is_vulkan(m)]

    def statements(self, fields: list[ET.Element], owner: str, is_call: bool = False) -> list[str]:
        """Each makes one field point to a copy. `owner` comes before the fields' names."""
        names = "|".join(map(name_of, fields))
        lines = []
        for field in fields:
            text, kind, place = declaration(field), field.findtext("type", ""), owner + name_of(field)
            length = field.get("altlen", field.get("len"))
            if is_call and (array := re.search(r"\[(\d+)\]", text)):
                lines.append(f"kept.copy({place}, {array[1]});")
            elif name_of(field) == "pNext":
                lines.append(f"kept.copyChain({place});")
            elif "*" not in text:
                if "[" not in text and self.is_deep(kind):
                    lines.append(f"deepen(kept, {place});")
            elif text.count("*") > 1 or length == "null-terminated":
                raise SystemExit(f"replay.py cannot copy {text}")
            elif kind != "void" or length:
                count = re.sub(rf"\b({names})\b", owner + r"\1", length or "1")
                copy = f"kept.copy({place}, {count})"
                lines.append(f"for (auto& each : {copy}) deepen(kept, each);" if self.is_deep(kind) else f"{copy};")
        return lines

    def is_deep(self, struct: str) -> bool:
        """Whether it has pointers. If so, it gets a deepen(), as does everything that it can lead to."""
        if struct in self.structs and struct not in self.bodies:
            prepare = ["prepare(kept, value);"] if struct in PREPARED else []
            self.bodies[struct] = prepare + self.statements(self.members(struct), "value.")
            for name, other in self.structs.items():
                if struct in other.get("structextends", "").split(",") and self.is_deep(name):
                    self.chained.add(name)
        return bool(self.bodies.get(struct))

    def definitions(self) -> list[str]:
        lines = [
            f"void deepen(Kept& kept, {name}& value) {{ {' '.join(body)} }}"
            for name, body in self.bodies.items()
            if body
        ]
        lines.append("const void* copyOfLink(Kept& kept, const VkBaseInStructure* link) { switch (link->sType) {")
        for name in sorted(self.chained):
            lines.append(f"case {self.members(name)[0].attrib['values']}: return copyAs<{name}>(kept, link);")
        return [*lines, "default: return nullptr; } }"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("registry", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    registry = ET.parse(arguments.registry).getroot()
    declared = in_core_header(registry, "command") - {name for names in OPAQUE_COMMANDS.values() for name in names}
    copier = Copier(registry)
    actions, states = [f"X({name})" for name in OPAQUE_COMMANDS], []
    for command in filter(is_vulkan, registry.findall("commands/command")):
        name = command.findtext("proto/name", "")
        if name not in declared or not name.startswith("vkCmd") or LABELS.search(name):
            continue
        if command.get("tasks") != "state" or command.get("renderpass") == "inside":
            actions.append(f"X({name[2:]})")
            continue
        fields = list(filter(is_vulkan, command.findall("param")))[1:]
        body = copier.statements(fields, "", is_call=True)
        if name == "vkCmdPushDescriptorSetWithTemplate":
            body.append("copyTemplateData(kept, descriptorUpdateTemplate, pData);")
        parameters = "".join(f", [[maybe_unused]] auto& {name_of(field)}" for field in fields)
        copy = f"[]([[maybe_unused]] Kept& kept{parameters}) {{ {' '.join(body)} }}"
        states.append(f"X({name[2:]}, {copy})")
    for struct in SUBMISSIONS:
        copier.is_deep(struct)
    header = [f"void deepen(Kept& kept, {name}& value);" for name, body in copier.bodies.items() if body]
    header.append("#define CLASP_ACTION_COMMANDS(X) " + " ".join(actions))
    header.append("#define CLASP_STATE_COMMANDS(X) " + " ".join(states))
    write(arguments.output / "replay_declarations.inc", header)
    write(arguments.output / "replay_definitions.inc", copier.definitions())


if __name__ == "__main__":
    main()
