"""Times whole processes: the demo with and without a shader cache, and vkclasp on a report of a million findings."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SIMULATOR = "VK_LAYER_CLASP_cluster_simulator"
VALIDATION = "VK_LAYER_CLASP_cluster_validation"
FINDINGS = 1_000_000
STATUS_OF_FINDINGS = 1


def seconds(command: list[str | Path], folder: Path, status: int = 0, **variables: str) -> float:
    start = time.perf_counter()
    result = subprocess.run(command, cwd=folder, env=os.environ | variables, capture_output=True, check=False)
    if result.returncode != status:
        sys.exit(f"{command[0]} exited with {result.returncode}: {result.stderr.decode(errors='replace')}")
    return time.perf_counter() - start


def time_demo(build: Path, folder: Path) -> None:
    def run(*layers: str) -> float:
        return seconds(
            [build / "bin/clasp-demo"],
            folder,
            VK_LAYER_PATH=str(build / "share/vulkan/explicit_layer.d"),
            VK_INSTANCE_LAYERS=":".join(layers),
            MESA_SHADER_CACHE_DIR=str(folder / layers[0]),
        )

    for cache in ("empty", "warm"):
        alone, both = run(SIMULATOR), run(VALIDATION, SIMULATOR)
        print(f"demo, {cache} shader cache: {alone:.1f} s alone, {both:.1f} s validated, {both / alone:.2f} times")


def time_report(build: Path, folder: Path) -> None:
    runner, kept = build / "bin/vkclasp", folder / "report"
    faulty: list[str | Path] = [build / "bin/clasp-demo", "--fault", "vertex-count"]
    cache = str(folder / VALIDATION)
    seconds(
        [runner, "--simulate", "--report", kept, "--", *faulty], folder, STATUS_OF_FINDINGS, MESA_SHADER_CACHE_DIR=cache
    )
    finding = next(line for line in kept.read_bytes().splitlines(keepends=True) if b'"event":"finding"' in line)
    with kept.open("ab") as lines:
        lines.writelines(finding for _ in range(FINDINGS))
    append: list[str | Path] = ["sh", "-c", 'cat report >> "$VK_CLASP_REPORT_FILE"']
    spent = seconds([runner, "--junit", "junit.xml", "--", *append], folder, STATUS_OF_FINDINGS)
    print(f"vkclasp, {FINDINGS:,} findings in {kept.stat().st_size / 1e6:.0f} MB: {spent:.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder; VK_DRIVER_FILES chooses the driver")
    build = parser.parse_args().build.resolve()
    with tempfile.TemporaryDirectory() as folder:
        time_demo(build, Path(folder))
        time_report(build, Path(folder))


if __name__ == "__main__":
    main()
