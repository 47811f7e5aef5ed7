"""What the generators share: C++ literals, files, and the generated parts of the manual."""

import json
import sys
from pathlib import Path

MARKER = "<!-- generated: {} -->\n"
END_MARKER = "<!-- end generated -->\n"


def literal(text: str) -> str:
    """A C++ string literal. JSON's escapes are C++'s too."""
    return json.dumps(text, ensure_ascii=False)


def write(path: Path, lines: list[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")


def update_section(page: Path, source: str, lines: list[str], check: bool) -> None:
    """Replaces the part of a manual page that comes from `source`; with `check`, fails if it would change."""
    old = page.read_text(encoding="utf-8")
    before, marker, rest = old.partition(MARKER.format(source))
    _, end, after = rest.partition(END_MARKER)
    new = before + marker + "\n".join(lines) + "\n" + end + after
    if not end:
        sys.exit(f"{page} has no section for {source}")
    if check and new != old:
        sys.exit(f"{page} is out of date: build the target `docs`")
    if new != old:
        page.write_text(new, encoding="utf-8")
