"""Turns a layer's description into its manifest, its C++ settings, or its table in the manual."""

import argparse
import json
from pathlib import Path
from typing import Any

from output import literal, update_section, write

Json = dict[str, Any]


def camel_case(key: str) -> str:
    first, *rest = key.split("_")
    return first + "".join(word.capitalize() for word in rest)


def manifest(description: Json, path: Path, library: str, api_version: str) -> Json:
    layer = {key: value for key, value in description.items() if key not in ("implicit", "environment_prefix")}
    for setting in layer.get("features", {}).get("settings", []):
        setting["env"] = f"VK_{description['environment_prefix']}_{setting['key'].upper()}"
    layer["type"] = "GLOBAL"
    layer["library_path"] = library.replace("/", "\\") if library.endswith(".dll") else library
    layer["api_version"] = ".".join(api_version.split(".")[:3])
    if path.parent.name == "implicit_layer.d":
        layer.update(description["implicit"])
    return {"file_format_version": "1.2.0", "layer": layer}


def member(setting: Json) -> tuple[str, str, str]:
    """The C++ type, the default, and the SettingReader call that reads it."""
    default = setting["default"]
    key, name = literal(setting["key"]), camel_case(setting["key"])
    if setting["type"] == "BOOL":
        return "bool", json.dumps(default), f"readBool({key}, {name})"
    if setting["type"] == "INT":
        limits = setting["range"]
        return "uint32_t", f"{default}", f"readNumber({key}, {name}, {limits['min']}, {limits['max']})"
    if setting["type"] == "FLAGS":
        flags = ", ".join(literal(flag["key"]) for flag in setting["flags"])
        return "std::vector<std::string>", ", ".join(map(literal, default)), f"readFlags({key}, {name}, {{{flags}}})"
    if setting["type"] == "LIST":
        return "std::vector<std::string>", "", f"readList({key}, {name})"
    return "std::string", literal(default), f"readPath({key}, {name})"


def header(description: Json, namespace: str) -> list[str]:
    settings = description["features"]["settings"]
    members = [(camel_case(setting["key"]), *member(setting)) for setting in settings]
    return [
        "#pragma once",
        '#include "vk/settings/setting_reader.h"',
        f"namespace {namespace} {{",
        f"inline constexpr const char* kLayerName = {literal(description['name'])};",
        f"inline constexpr const char* kEnvironmentPrefix = {literal(description['environment_prefix'])};",
        "struct Settings {",
        *(f"  {cpp_type} {name}{{{default}}};" for name, cpp_type, default, _ in members),
        "  void read(SettingReader& reader) {",
        *(f"    reader.{call};" for *_, call in members),
        "    reader.rejectUnreadKeys();",
        "  }",
        "};",
        "}",
    ]


def manual(description: Json) -> list[str]:
    lines = ["| Key | Default | Meaning |", "|---|---|---|"]
    for setting in description["features"]["settings"]:
        default = setting["default"]
        shown = ",".join(default) if isinstance(default, list) else json.dumps(default).strip('"')
        meaning = setting["description"]
        if "range" in setting:
            meaning += f" From {setting['range']['min']} to {setting['range']['max']}."
        for flag in setting.get("flags", []):
            meaning += f"<br>`{flag['key']}`: {flag['description']}"
        lines.append(f"| `{setting['key']}` | {f'`{shown}`' if shown else 'none'} | {meaning} |")
    lines += ["", "| vkconfig preset | Meaning |", "|---|---|"]
    return lines + [f"| {p['label']} | {p['description']} |" for p in description["features"]["presets"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("product", choices=["manifest", "header", "manual"])
    parser.add_argument("description", type=Path)
    parser.add_argument("output", type=Path)
    for option in ("--library", "--api-version", "--namespace"):
        parser.add_argument(option)
    parser.add_argument("--check", action="store_true")
    arguments = parser.parse_args()
    description = json.loads(arguments.description.read_text(encoding="utf-8"))
    if arguments.product == "manifest":
        content = manifest(description, arguments.output, arguments.library, arguments.api_version)
        write(arguments.output, [json.dumps(content, indent=2)])
    elif arguments.product == "header":
        write(arguments.output, header(description, arguments.namespace))
    else:
        update_section(arguments.output, f"json/{arguments.description.name}", manual(description), arguments.check)


if __name__ == "__main__":
    main()
