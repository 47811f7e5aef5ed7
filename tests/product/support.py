"""The paths of a build, and an environment without the machine's own layers. CTest runs these tests in its folder."""

import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
PATHS = {name: Path(path) for name, path in json.loads(Path("paths.json").read_text()).items()}
BUILD = PATHS["build"]
CACHE = dict(re.findall(r"^(\w+):\w+=(.*)", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE))
PROVISIONED = "CLASP_DEPS_DIR" in CACHE and any(Path(CACHE["CLASP_DEPS_DIR"]).glob("conda/clasp-*"))
VKCLASP = BUILD / "bin/vkclasp"
DEMO = BUILD / "bin/clasp-demo"


class ProductTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def run_command(self, *command, expect=0, **variables):
        environment = {k: v for k, v in os.environ.items() if not k.startswith(("VK_", "CLASP_", "XDG_", "GITHUB_"))}
        environment |= dict.fromkeys(("HOME", "XDG_DATA_DIRS", "XDG_CONFIG_DIRS"), self.folder)
        environment |= {"XDG_CACHE_HOME": BUILD / "tests/cache", "VK_DRIVER_FILES": PATHS["lavapipe"], **variables}
        done = subprocess.run(
            command, env=environment, cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False
        )
        output = done.stdout.decode(errors="replace")
        self.assertEqual(done.returncode, expect, output)
        return output
