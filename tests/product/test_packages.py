"""What CPack makes works wherever it is put."""

import re
import shutil
import tempfile
import unittest
from pathlib import Path

from support import BUILD, PATHS, ProductTest

CMAKE = PATHS["cmake"]
SYSTEM_LOADER = next(Path("/usr/lib").glob("*/libvulkan.so.1"), None)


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

    def test_layers_are_small_and_self_contained(self):
        libraries = list(self.unpack_and_move().rglob("libVkLayer_*.so"))
        self.assertEqual(len(libraries), 2)
        for library in libraries:
            self.assertLess(library.stat().st_size, 2_000_000)
            exported = self.run_command("nm", "--dynamic", "--defined-only", "--just-symbols", library)
            self.assertEqual(exported.split(), ["vkNegotiateLoaderLayerInterfaceVersion"])
            dynamic = self.run_command("readelf", "--dynamic", library)
            needed = set(re.findall(r"NEEDED.*\[(lib[^.]+)", dynamic))
            self.assertLessEqual(needed, {"libc", "libm", "libgcc_s", "libstdc++", "libpthread"})
            self.assertNotRegex(dynamic, "RPATH|RUNPATH")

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
        self.run_command(CMAKE, "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}")
        output = self.run_command(CMAKE.with_name("ctest"), "--test-dir", "build", "--output-on-failure", expect=8)
        self.assertRegex(output, r"clean \.+ +Passed")
        self.assertRegex(output, r"faulty \.+\*+Failed")
        self.assertIn('<a;b><><$x">', output)


if __name__ == "__main__":
    unittest.main()
