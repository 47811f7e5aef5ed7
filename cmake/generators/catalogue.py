"""Turns the rule catalogue into constants for C++ and GLSL, the C++ table of faults, and the manual's tables.

A rule has one ID. A fault is one way to break it, with the text of its message.
"""

import argparse
import html
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from output import literal, update_section, write

Json = dict[str, Any]


@dataclass
class Fault:
    name: str
    text: str
    rule: Json
    severity: str

    @property
    def on_device(self) -> bool:
        return self.rule["by"] in ("both", "device", "history")

    @property
    def fatal(self) -> bool:
        harmless = not self.rule.get("fatal", True) or self.name in self.rule.get("harmless", [])
        return self.severity == "error" and not harmless

    @property
    def absence(self) -> str:
        """How its values show that an object which the command needs was never built."""
        if not self.rule.get("needs_object"):
            return "Absence::kNever"
        return "Absence::kByOccupant" if "{0:occupant}" in self.text else "Absence::kByAddress"


def load(folder: Path) -> Json:
    """Every catalogue.json below the folder as one, with each rule's `id` and `template_id` spelt in full."""
    catalogue: Json = {"groups": [], "exceptions": [], "gaps": {}, "subjects": {}}
    for path in sorted(folder.rglob("catalogue.json")):
        for key, part in json.loads(path.read_text(encoding="utf-8")).items():
            catalogue[key] = catalogue[key] | part if isinstance(part, dict) else catalogue[key] + part
    for group in catalogue["groups"]:
        for rule in group["rules"]:
            rule.setdefault("by", group["by"])
            rule["general"] = group.get("general", False)
            if "template_prefix" in group:
                rule["template_id"] = group["template_prefix"] + rule.get("template_id", rule["id"])
            rule["id"] = group["prefix"] + rule["id"]
    return catalogue


def rules(catalogue: Json) -> Iterator[Json]:
    return (rule for group in catalogue["groups"] for rule in group["rules"])


def faults(catalogue: Json) -> list[Fault]:
    """Faults that shaders report come first, since the device keeps a counter for each."""
    found = [
        Fault(name, text, rule, severity)
        for rule in rules(catalogue)
        for severity in ("error", "warning", "info")
        for name, text in rule.get(severity, {}).items()
    ]
    return sorted(found, key=lambda fault: not fault.on_device)


def valid_usage(registry: Path) -> dict[str, Json]:
    validation = json.loads((registry / "validusage.json").read_text(encoding="utf-8"))["validation"]
    return {entry["vuid"]: entry for scope in validation.values() for entries in scope.values() for entry in entries}


def constants(catalogue: Json) -> list[str]:
    listed = faults(catalogue)
    on_device = [fault for fault in listed if fault.on_device]
    gaps = sorted(catalogue["gaps"].items(), key=lambda item: item[1]["by"] == "host")
    values = {f"kFault{fault.name}": index for index, fault in enumerate(listed)}
    values |= {"kFaultCount": len(listed), "kDeviceFaultCount": len(on_device)}
    values |= {f"kGap{name}": index for index, (name, _) in enumerate(gaps)}
    values |= {"kGapCount": len(gaps), "kDeviceGapCount": sum(gap["by"] != "host" for _, gap in gaps)}
    lines = [f"const uint32_t {name} = {value}u;" for name, value in values.items()]
    lines += [f"const uint32_t k{name} = kOperandCount + {i}u;" for i, name in enumerate(catalogue["subjects"])]
    return lines


def positional(text: str) -> str:
    """std::format has no named arguments, so these follow a finding's four values."""
    return text.replace("{input}", "{4}").replace("{record}", "{5}").replace("{text}", "{6}")


def table(catalogue: Json, specification: dict[str, Json]) -> list[str]:
    def identity(rule_id: str) -> str:
        entry = specification.get(rule_id, {"text": "", "page": ""})
        sentence = " ".join(html.unescape(re.sub(r"<[^>]*>", "", entry["text"])).split())
        return f"{{{literal(rule_id)}, {literal(sentence)}, {literal(entry['page'])}}}"

    lines = ["constexpr FaultInfo kFaults[] = {"]
    for fault in faults(catalogue):
        rule = fault.rule
        ids = f"{identity(rule['id'])}, {identity(rule.get('template_id') or rule['id'])}"
        severity = f"Severity::k{fault.severity.capitalize()}"
        flags = f"{json.dumps(fault.fatal)}, {json.dumps(rule['general'])}, {fault.absence}"
        lines.append(f"{{{ids}, {severity}, {flags}, {literal(positional(fault.text))}}},")
    lines += ["};", "constexpr GapInfo kGaps[] = {"]
    for gap in sorted(catalogue["gaps"].values(), key=lambda gap: gap["by"] == "host"):
        flags = ", ".join(json.dumps(gap.get(flag, False)) for flag in ("routine", "quiet"))
        lines.append(f"{{{literal(gap['key'])}, {literal(gap['text'])}, {flags}}},")
    lines += ["};", "constexpr const char* kSubjectPaths[] = {"]
    lines += [literal(path.format(record="{0}", index="{1}")) + "," for path in catalogue["subjects"].values()]
    return [*lines, "};"]


def manual(catalogue: Json) -> list[str]:
    lines = []
    for group in catalogue["groups"]:
        prefixes = " and ".join(f"`{group[key]}`" for key in ("prefix", "template_prefix") if key in group)
        lines += [f"### {group['title']}", "", f"IDs start with {prefixes}.", ""]
        lines += ["| ID ends with | Severity | Decided by | Reported when |", "|---|---|---|---|"]
        for rule in group["rules"]:
            ends = [rule["id"].removeprefix(group["prefix"])]
            if "template_id" in rule:
                ends.append(rule["template_id"].removeprefix(group["template_prefix"]))
            names = ", ".join(f"`{end}`" for end in dict.fromkeys(ends))
            severities = ", ".join(severity for severity in ("error", "warning", "info") if severity in rule)
            lines.append(f"| {names} | {severities} | {rule['by']} | {rule['when']} |")
        lines.append("")
    lines += ["### VUIDs that are never reported under their own ID", "", "| IDs | Reason |", "|---|---|"]
    for exception in catalogue["exceptions"]:
        lines.append(f"| {'<br>'.join(f'`{vuid}`' for vuid in exception['ids'])} | {exception['reason']} |")
    lines += ["", "### What can go unchecked", "", "| Key | Message | What was not checked |", "|---|---|---|"]
    for gap in catalogue["gaps"].values():
        severity = "none" if gap.get("quiet") else "info" if gap.get("routine") else "warning"
        lines.append(f"| `{gap['key']}` | {severity} | {gap['text']} |")
    return lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("product", choices=["code", "manual"])
    parser.add_argument("catalogue", type=Path, help="the folder of the validation layer")
    parser.add_argument("output", type=Path)
    parser.add_argument("--registry", type=Path)
    parser.add_argument("--check", action="store_true")
    arguments = parser.parse_args()
    catalogue = load(arguments.catalogue)
    if arguments.product == "code":
        write(arguments.output / "fault_constants.inc", constants(catalogue))
        write(arguments.output / "fault_table.inc", table(catalogue, valid_usage(arguments.registry)))
    else:
        update_section(arguments.output, "catalogue.json", manual(catalogue), arguments.check)


if __name__ == "__main__":
    main()
