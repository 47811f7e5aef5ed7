"""The zip for Windows, under Wine. .ci/windows builds what this needs, and starts it."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support import BUILD, PATHS
from test_demo import RULES

WORK = Path(os.environ["CLASP_WINDOWS_DIR"])
ROOT = Path(tempfile.mkdtemp(dir=WORK, prefix="run-"))
ODD = "é 日本 & (x)"
KEY = r"HKLM\Software\Khronos\Vulkan"
FAULTY = ["clasp-demo.exe", "--frames", "0", "--fault", "index-type"]
ENVIRONMENT = {name: os.environ[name] for name in ("PATH", "DISPLAY", "XAUTHORITY")} | {
    "HOME": ROOT,
    "LC_ALL": "C.UTF-8",
    "WINEPREFIX": ROOT / "wine",
    "WINEDEBUG": "-all",
    "WINEDLLOVERRIDES": "mscoree,mshtml,winedbg.exe,winemenubuilder.exe=;vulkan-1=n",
    "LD_LIBRARY_PATH": PATHS["loader"].parent,
    "VK_DRIVER_FILES": PATHS["lavapipe"],
    "XDG_CACHE_HOME": BUILD / "tests/cache",
}


def windows(path):
    return "Z:" + str(path).replace("/", "\\")


def start(*command, cwd=ROOT, **variables):
    """The output goes to a file, since Wine's own processes would keep a pipe open."""
    with tempfile.TemporaryFile() as log:
        streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
        done = subprocess.run(command, env=ENVIRONMENT | variables, cwd=cwd, timeout=600, check=False, **streams)
        log.seek(0)
        return done.returncode, log.read().decode(errors="replace")


def setUpModule():
    (ROOT / "wine").mkdir()
    unittest.addModuleCleanup(shutil.rmtree, ROOT)
    unittest.addModuleCleanup(start, "wineserver", "--wait")
    unittest.addModuleCleanup(start, "wineserver", "--kill")
    # It would otherwise stop and start between commands.
    start("wineserver", "--persistent=600")
    status, output = start("wine", "wineboot", "--init")
    assert status == 0, output


class WineTest(unittest.TestCase):
    loader = "trusting"
    variables = {"VKCLASP_TRUST_LAYER_PATH": "1"}

    @classmethod
    def setUpClass(cls):
        unpacked = ROOT / cls.__name__
        shutil.unpack_archive(next((WORK / "packages").glob("*.zip")), unpacked)
        cls.prefix = next(unpacked.iterdir()).rename(unpacked / ODD)
        cls.bin = cls.prefix / "bin"
        shutil.copy(WORK / f"{cls.loader}-prefix/bin/vulkan-1.dll", cls.bin)

    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(dir=ROOT, suffix=ODD))

    def wine(self, *command, expect=0, **variables):
        status, output = start("wine", *command, cwd=self.folder, **self.variables | variables)
        self.assertEqual(status, expect, output)
        return output

    def vkclasp(self, *words, **more):
        return self.wine(self.bin / "vkclasp.exe", *words, **more)


class Unelevated(WineTest):
    def test_zip_is_self_contained(self):
        self.assertIn("winpthreads", (self.prefix / "share/doc/clasp/THIRD_PARTY_NOTICES.txt").read_text())
        binaries = [path for path in self.bin.iterdir() if path.name != "vulkan-1.dll"]
        self.assertEqual(len(binaries), 6)
        for path in binaries:
            headers = subprocess.check_output([os.environ["CLASP_OBJDUMP"], "-p", path], text=True)
            self.assertNotIn("DLL Name: lib", headers)
            if path.suffix == ".dll":
                table = headers.partition("Name Pointer] Table")[2].partition("\n\n")[0]
                self.assertEqual(re.findall(r"\].* (\w+)$", table, re.M), ["vkNegotiateLoaderLayerInterfaceVersion"])

    def test_demo_and_each_of_its_faults(self):
        output = self.vkclasp("--simulate", "--fail-on", "warning", "--frames", "9", "--", "clasp-demo.exe")
        self.assertIn("Rendered 3 frames", output)

        def first_error(fault):
            command = ["clasp-demo.exe", "--fault", fault, "--frames", "2"]
            self.vkclasp("--simulate", "--report", fault, "--", *command, expect=1)
            events = map(json.loads, (self.folder / fault).read_text().splitlines())
            return next(e["id"] for e in events if e["event"] == "finding" and e["severity"] == "error")

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            for (fault, rule), found in zip(RULES.items(), pool.map(first_error, RULES), strict=True):
                self.assertTrue(found.endswith(rule), f"{fault}: {found}")

    def test_rules(self):
        program = WORK / "clasp/bin/clasp-tests.exe"
        shutil.copy(self.bin / "vulkan-1.dll", program.parent)
        shards = os.cpu_count() or 1

        def passed(shard):
            output = self.wine(program, "--gtest_brief=1", GTEST_TOTAL_SHARDS=str(shards), GTEST_SHARD_INDEX=str(shard))
            return int(re.findall(r"PASSED +\] (\d+)", output)[0])

        with ThreadPoolExecutor(shards) as pool:
            count = sum(pool.map(passed, range(shards)))
        print(f"{count} GoogleTest cases passed under Wine")
        self.assertGreater(count, 50)

    def test_paths_with_any_characters(self):
        (self.folder / "vk_layer_settings.txt").write_text(f"clasp_cluster_validation.log_filename = {ODD}.log\n")
        self.wine("reg", "add", r"HKCU\Environment", "/v", "TMP", "/d", windows(self.folder), "/f")
        options = ["--simulate", "--report", f"{ODD}.jsonl", "--junit", f"{ODD}.xml"]
        self.vkclasp(*options, "--", *FAULTY, expect=1)
        for extension in ("log", "jsonl", "xml"):
            self.assertIn("10500", (self.folder / f"{ODD}.{extension}").read_text())
        output = self.vkclasp("--", "cmd", "/c", "set", "VK_CLASP", expect=3)
        self.assertIn(self.folder.name.removesuffix(ODD), output)

    def test_batch_file_by_its_bare_name(self):
        (self.folder / "tools").mkdir()
        (self.folder / "tools/job.cmd").write_text("@echo [%1] [%2] [%3]\r\n@exit /b 7\r\n")
        output = self.vkclasp("--", "job", "a", "b & c", "(d)", expect=2, WINEPATH=windows(self.folder / "tools"))
        self.assertIn('[a] ["b & c"] ["(d)"]', output)
        self.assertIn("status 7", output)
        self.assertIn("could not be started", self.vkclasp("--", "tools/job.cmd", "%OS%", expect=2))

    def test_crash_is_named_in_hexadecimal(self):
        self.assertIn("0xC0000005", self.vkclasp("--", windows(WORK / "clasp/bin/clasp-child.exe"), "crash", expect=2))

    def test_children_end_with_a_killed_vkclasp(self):
        child = windows(WORK / "clasp/bin/clasp-child.exe")
        self.wine(child, "kill", windows(self.bin / "vkclasp.exe"))


class Elevated(WineTest):
    loader = "stock"
    variables = {}

    def test_registration(self):
        self.assertIn("vkclasp --register", self.vkclasp("--", "cmd", "/c", "mkdir", "ran", expect=4))
        self.assertFalse((self.folder / "ran").exists())

        self.addCleanup(self.vkclasp, "--unregister")
        for _ in range(2):
            self.vkclasp("--register")
            self.assertEqual(self.wine("reg", "query", KEY, "/s").count("VkLayer_clasp"), 3)
        self.assertIn("10500", self.vkclasp("--simulate", "--frames", "9", "--", *FAULTY, expect=1))
        implicit = {"CLASP_ENABLE": "1", "WINEVK_INSTANCE_LAYERS": "VK_LAYER_CLASP_cluster_simulator"}
        self.assertIn("10500", self.wine(self.bin / FAULTY[0], *FAULTY[1:], **implicit))

        settings = self.folder / "registered.txt"
        settings.write_text("clasp_cluster_validation.misspelt = 1\n")
        self.wine("reg", "add", KEY + r"\Settings", "/v", windows(settings), "/t", "REG_DWORD", "/d", "0", "/f")
        self.assertIn("misspelt, but there is no such setting", self.vkclasp("--simulate", "--", *FAULTY, expect=1))
        self.wine("reg", "delete", KEY + r"\Settings", "/f")

        self.vkclasp("--unregister")
        self.assertNotIn("clasp", self.wine("reg", "query", KEY, "/s"))
        self.vkclasp("--", *FAULTY, expect=4)


if __name__ == "__main__":
    unittest.main(verbosity=2)
