"""What CPack makes works wherever it is put."""

import os
import platform
import re
import shutil
import tempfile
import unittest
from pathlib import Path

from support import BUILD, CACHE, PATHS, PROVISIONED, ProductTest

CMAKE = PATHS["cmake"]
SYSTEM_LOADER = next(Path("/usr/lib").glob("*/libvulkan.so.1"), None)
OLD_RUNTIME = os.environ.get("CLASP_TEST_OLD_RUNTIME")
OLDEST_GLIBC = (2, 36)  # Debian 12's. Ubuntu 24.04 has 2.39.
NOTICES = "share/doc/clasp/THIRD_PARTY_NOTICES.txt"


def version(text):
    return tuple(map(int, text.split(".")))


class Packages(ProductTest):
    packages = tempfile.TemporaryDirectory()

    def package(self, generator, pattern):
        folder = Path(self.packages.name)
        if not any(folder.glob(pattern)):
            self.run_command(
                CMAKE.with_name("cpack"), "--config", BUILD / "CPackConfig.cmake", "-G", generator, "-B", folder
            )
        return next(folder.glob(pattern))

    def unpack_and_move(self):
        shutil.unpack_archive(self.package("TGZ", "*.tar.gz"), self.folder / "unpacked")
        return next((self.folder / "unpacked").iterdir()).rename(self.folder / "moved é place")

    def runtime(self, loader=PATHS["loader"]):
        """A folder with a loader, and the C++ runtime that the driver was built for."""
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        (folder / "libvulkan.so.1").symlink_to(loader)
        for library in [*PATHS["loader"].parent.glob("libstdc++.so.6"), *PATHS["loader"].parent.glob("libgcc_s.so.1")]:
            (folder / library.name).symlink_to(library)
        return folder

    def expect_demo_works(self, prefix, runtime):
        command = [prefix / "bin/vkclasp", "--simulate", "--", prefix / "bin/clasp-demo", "--frames", "1"]
        self.run_command(*command, LD_LIBRARY_PATH=runtime)
        self.assertIn("10500", self.run_command(*command, "--fault", "index-type", expect=1, LD_LIBRARY_PATH=runtime))

    def test_moved_archive_runs_the_demo(self):
        self.expect_demo_works(self.unpack_and_move(), self.runtime())

    @unittest.skipUnless(SYSTEM_LOADER, "the system has no Vulkan loader")
    def test_layers_load_under_the_systems_own_loader(self):
        self.expect_demo_works(self.unpack_and_move(), self.runtime(SYSTEM_LOADER))

    @unittest.skipUnless(shutil.which("dpkg"), "not a Debian system")
    def test_debian_package_puts_manifests_where_the_loader_looks(self):
        self.run_command("dpkg", "--extract", self.package("DEB", "*.deb"), "root")
        prefix = self.folder / "root/usr"
        variables = {"CLASP_ENABLE": "1", "VK_INSTANCE_LAYERS": "VK_LAYER_CLASP_cluster_simulator"}
        command = [prefix / "bin/clasp-demo", "--frames", "0", "--fault", "index-type"]
        output = self.run_command(*command, XDG_DATA_DIRS=prefix / "share", LD_LIBRARY_PATH=self.runtime(), **variables)
        self.assertIn("10500", output)
        self.assertTrue((prefix / NOTICES).is_file())

    def test_layers_are_small_and_self_contained(self):
        libraries = list(self.unpack_and_move().rglob("libVkLayer_*.so"))
        self.assertEqual(len(libraries), 2)
        for library in libraries:
            self.assertLess(library.stat().st_size, 3_000_000)
            exported = self.run_command("nm", "--dynamic", "--defined-only", "--just-symbols", library)
            self.assertEqual(exported.split(), ["vkNegotiateLoaderLayerInterfaceVersion"])
            dynamic = self.run_command("readelf", "--dynamic", library)
            needed = set(re.findall(r"NEEDED.*\[(lib[^.]+)", dynamic))
            self.assertLessEqual(needed, {"libc", "libm", "libgcc_s", "libpthread"})
            self.assertNotRegex(dynamic, "RPATH|RUNPATH")

    def test_programs_neither_need_nor_offer_a_cxx_runtime(self):
        prefix = self.unpack_and_move()
        for program in (prefix / "bin/vkclasp", prefix / "bin/clasp-demo"):
            self.assertNotIn("libstdc++", self.run_command("readelf", "--dynamic", program))
            exported = self.run_command("nm", "--dynamic", "--defined-only", "--just-symbols", program)
            self.assertNotRegex(exported, "__gxx_personality|__cxa_|_Znwm")

    @unittest.skipIf(version(platform.libc_ver()[1] or "99") > OLDEST_GLIBC, "binaries need the glibc that built them")
    def test_binaries_need_nothing_newer_than_debian_12(self):
        newest = {"GLIBC": OLDEST_GLIBC, "GCC": (12, 0, 0), "GLIBCXX": (3, 4, 30), "CXXABI": (1, 3, 13)}
        prefix = self.unpack_and_move()
        for binary in [*prefix.glob("bin/*"), *prefix.rglob("*.so")]:
            needs = re.findall(r"Name: ([A-Z]+)_([\d.]+) ", self.run_command("readelf", "--version-info", binary))
            self.assertTrue(needs, binary)
            for library, needed in needs:
                self.assertLessEqual(version(needed), newest[library], f"{library} of {binary.name}")

    @unittest.skipUnless(OLD_RUNTIME, "CLASP_TEST_OLD_RUNTIME is not a folder with Debian 12's libstdc++6 unpacked")
    def test_layers_report_in_a_program_with_an_old_cxx_runtime(self):
        runtime = [next(Path(OLD_RUNTIME).rglob(name)) for name in ("libstdc++.so.6", "libgcc_s.so.1")]
        self.assertNotIn("GLIBCXX_3.4.31", self.run_command("readelf", "--version-info", runtime[0]))
        prefix = self.unpack_and_move()
        command = [prefix / "bin/vkclasp", "--simulate", "--", prefix / "bin/clasp-demo", "--frames", "1"]
        # Preloaded, as if the program had linked them, or the driver's RPATH would bring in newer ones.
        variables = {"LD_PRELOAD": " ".join(map(str, runtime)), "LD_LIBRARY_PATH": self.runtime()}
        self.run_command(*command, **variables)
        output = self.run_command(
            *command, "--fault", "index-type", expect=1, LD_DEBUG="files", LD_DEBUG_OUTPUT="trace", **variables
        )
        self.assertIn("10500", output)
        traces = "".join(trace.read_text() for trace in self.folder.glob("trace.*"))
        loaded = {Path(path) for path in re.findall("calling init: (.*)", traces)}
        self.assertEqual({path for path in loaded if path.name.startswith(("libstdc++", "libgcc_s"))}, set(runtime))
        self.assertEqual(sum(path.name.startswith("libVkLayer_clasp") for path in loaded), 2)

    def test_archive_has_the_notice_of_each_dependency(self):
        _, *parts = re.split("={100}\n", (self.unpack_and_move() / NOTICES).read_text())
        notices = dict(zip(map(str.strip, parts[::2]), parts[1::2], strict=True))
        authors = {
            "Vulkan-Headers": "Khronos",
            "The Vulkan specification and registry": "Khronos",
            "Vulkan-Utility-Libraries": "LunarG",
            "SPIRV-Headers": "Khronos",
            "xxHash": "Yann Collet",
            "nlohmann/json": "Florian Loitsch",
            "CLI11": "University of Cincinnati",
            "meshoptimizer": "Arseny Kapoulkine",
            "The GCC runtime libraries": "Free Software Foundation",
        }
        self.assertCountEqual(notices, authors)
        for title, author in authors.items():
            self.assertRegex(notices[title], f"Copyright.*{author}")
            if PROVISIONED and "GCC" not in title:
                self.assertIn("\n--- ", notices[title], f"{title} has no licence file")

    def test_cmake_package_registers_a_validated_test(self):
        prefix = self.unpack_and_move()
        (self.folder / "CMakeLists.txt").write_text(f"""
            cmake_minimum_required(VERSION 3.25)
            project(User NONE)
            enable_testing()
            find_package(Clasp 0.1 REQUIRED)
            add_executable(game IMPORTED)
            set_target_properties(game PROPERTIES IMPORTED_LOCATION "{BUILD}/bin/clasp-demo")
            clasp_add_test(clean --simulate COMMAND game --frames 0)
            clasp_add_test(faulty --simulate COMMAND game --frames 0 --fault index-type)
            clasp_add_test(words COMMAND printf "<%s>" "a;b" "" [[$x"]])
        """)
        generator = ["-G", CACHE["CMAKE_GENERATOR"], f"-DCMAKE_MAKE_PROGRAM={CACHE['CMAKE_MAKE_PROGRAM']}"]
        self.run_command(CMAKE, "-B", "build", *generator, f"-DCMAKE_PREFIX_PATH={prefix}")
        output = self.run_command(CMAKE.with_name("ctest"), "--test-dir", "build", "--output-on-failure", expect=8)
        self.assertRegex(output, r"clean \.+ +Passed")
        self.assertRegex(output, r"faulty \.+\*+Failed")
        self.assertIn('<a;b><><$x">', output)


if __name__ == "__main__":
    unittest.main()
