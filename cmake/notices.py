"""Writes the notices of the third-party code and text in the packages, from the files of those dependencies."""

import argparse
import re
import sys
from dataclasses import dataclass
from pathlib import Path

RULE = "=" * 100
COMMENT = re.compile(r"/\*.*?\*/|(?:^//[^\n]*\n\n?)+|<comment>.*?</comment>", re.DOTALL | re.MULTILINE)


@dataclass
class Part:
    title: str
    use: str
    # A pattern for the files whose comments name the authors.
    sources: str
    # Patterns for its package's name in conda-forge, Debian and other distributions.
    packages: list[str]
    # Where its source tree has the licence.
    in_tree: str = ""


VULKAN_HEADERS = ["libvulkan-headers", "libvulkan-dev", "vulkan-headers"]
PARTS = {
    "vulkan-headers": Part("Vulkan-Headers", "In every binary.", "vulkan/vulkan_core.h", VULKAN_HEADERS),
    "specification": Part(
        "The Vulkan specification and registry",
        "The validation layer quotes valid usage sentences from validusage.json, with their markup removed.\n"
        "Both layers hold tables made from vk.xml. Both files come with Vulkan-Headers.",
        "vk.xml",
        VULKAN_HEADERS,
    ),
    "utility-libraries": Part(
        "Vulkan-Utility-Libraries",
        "In both layers.",
        "vulkan/layer/vk_layer_settings.h",
        ["vulkan-utility-libraries*"],
        "LICENSES/Apache-2.0.txt",
    ),
    "spirv-headers": Part("SPIRV-Headers", "In both layers.", "spirv/unified1/spirv.hpp11", ["spirv-headers*"]),
    "xxhash": Part("xxHash", "In the layers.", "xxhash.h", ["xxhash*", "libxxhash-dev"]),
    "json": Part("nlohmann/json", "In the validation layer and vkclasp.", "nlohmann/**/*.hpp", ["nlohmann?json*"]),
    "cli11": Part("CLI11", "In vkclasp and clasp-demo.", "CLI/CLI.hpp", ["cli11*", "libcli11-dev"]),
    "meshoptimizer": Part("meshoptimizer", "With clasp-demo.", "meshoptimizer.h", ["*meshoptimizer*"]),
    "gcc": Part("The GCC runtime libraries", "Linked into every binary.", "vector", ["gcc", "libstdc++*"]),
    "mingw": Part(
        "The mingw-w64 runtime and winpthreads",
        "Linked into every binary.",
        "pthread.h",
        ["mingw-w64-*crt*", "mingw-w64-*winpthreads*", "mingw-w64-common"],
    ),
}


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")


def find_sources(part: Part, folders: list[str]) -> list[Path]:
    for folder in folders:
        if found := sorted(Path(folder).resolve().glob(part.sources)):
            return found
    sys.exit(f"{part.title}: no {part.sources} in {', '.join(folders)}")


def copyright_comments(sources: list[Path]) -> list[str]:
    """Each different comment that claims a copyright, as it stands."""
    comments = (comment for source in sources for comment in COMMENT.findall(read(source)))
    claims = (c for c in comments if re.search(r"Copyright(Text)?\b.{0,8}\d{4}", c))
    return list(dict.fromkeys(claim.removeprefix("<comment>").removesuffix("</comment>").strip() for claim in claims))


def find_licences(part: Part, source: Path) -> list[Path]:
    """The licence files of the nearest installation or source tree around `source`."""
    patterns = [part.in_tree] if part.in_tree else []
    for package in part.packages:
        patterns += [f"share/licenses/{package}/**/*", f"share/doc/{package}/copyright"]
    for root in source.parents:
        if found := sorted({path for pattern in patterns for path in root.glob(pattern) if path.is_file()}):
            # Debian's files only refer to the common licences.
            names = {name for path in found for name in re.findall(r"common-licenses/([\w.+-]*\w)", read(path))}
            return found + [path for name in sorted(names) for path in root.glob(f"share/common-licenses/{name}")]
    return []


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--part", nargs="+", action="append", required=True, metavar=("NAME", "FOLDER"))
    arguments = parser.parse_args()

    paragraphs = ["Clasp's binaries contain this third-party code and text. These notices are not Clasp's own licence."]
    inputs: list[Path] = []
    shown_under: dict[str, str] = {}
    for name, *folders in arguments.part:
        part = PARTS[name]
        sources = find_sources(part, folders)
        licences = find_licences(part, sources[0])
        inputs += sources + licences
        paragraphs += [f"{RULE}\n{part.title}\n{RULE}", part.use, *copyright_comments(sources)]
        if not licences:
            print(f"warning: {part.title} has no licence file, so its notice is only its comments", file=sys.stderr)
        for licence in licences:
            text = read(licence).strip("\n")
            if text in shown_under:
                paragraphs.append(f"--- {licence.name}: the same text as under {shown_under[text]}")
            else:
                shown_under[text] = part.title
                paragraphs += [f"--- {licence.name}", text]

    arguments.output.write_text("\n\n".join(paragraphs) + "\n", encoding="utf-8")
    target, *dependencies = (path.as_posix().replace(" ", "\\ ") for path in [arguments.output, *inputs])
    Path(f"{arguments.output}.d").write_text(f"{target}: {' '.join(dependencies)}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
