"""Configuring on a machine with little more than the compiler. Nothing here reaches beyond this machine."""

import http.server
import os
import shutil
import socket
import threading
import time
import unittest
from pathlib import Path

from support import CACHE, PATHS, PROVISIONED, SOURCE, ProductTest

GIT = shutil.which("git")
PINNED_TAG = "vulkan-sdk-1.4.341.0"
TARGETS = """
    file(CONFIGURE OUTPUT empty.cpp CONTENT "")
    add_library(VulkanLayerSettings STATIC "${CMAKE_CURRENT_BINARY_DIR}/empty.cpp")
    add_library(Vulkan::LayerSettings ALIAS VulkanLayerSettings)
    add_library(Vulkan::UtilityHeaders ALIAS VulkanLayerSettings)
"""


class SetupTest(ProductTest):
    def setUp(self):
        super().setUp()
        (self.folder / "bin").mkdir()
        (self.folder / "deps").mkdir()
        for name in ("as", "ld", "ar", "ranlib", "sh", "uname", "mkdir", "grep"):
            if program := shutil.which(name):
                (self.folder / "bin" / name).symlink_to(program)
        self.compiler = CACHE["CMAKE_CXX_COMPILER"]

    def add_program(self, name, script):
        (self.folder / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.folder / "bin" / name).chmod(0o755)
        return self.folder / "bin" / name

    def cmake(self, *arguments, expect=0):
        variables = {name: "" for name in os.environ if name.startswith(("CMAKE_", "CONDA_", "VULKAN_", "GIT_"))}
        return self.run_command(
            PATHS["cmake"], *arguments, expect=expect, PATH=self.folder / "bin", no_proxy="*", **variables
        )

    def configure(self, *arguments, expect=0):
        """Sees only this test's PATH, which has no make, ninja, git, python or apt-get."""
        output = self.cmake(
            *("-S", SOURCE, "--preset", "release", "-B", self.folder / "build", "-G", "Unix Makefiles"),
            *(f"-DCMAKE_CXX_COMPILER={self.compiler}", "-DCMAKE_FIND_USE_CMAKE_SYSTEM_PATH=OFF"),
            *(f"-DCLASP_DEPS_DIR={self.folder}/deps", f"-DCLASP_VUL_URL={self.folder}/upstream", *arguments),
            expect=expect,
        )
        return " ".join(output.split())


@unittest.skipUnless(PROVISIONED, "this build has its own dependencies")
class Missing(SetupTest):
    def setUp(self):
        super().setUp()
        (self.folder / "bin/make").symlink_to(Path(CACHE["CLASP_DEPS_DIR"], "conda/bin/make"))

    def test_one_configure_names_everything(self):
        self.add_program("micromamba", "exit 1")
        self.add_program("python3", "exit 1")
        output = self.configure(expect=1)
        self.assertIn("micromamba failed", output)
        self.assertEqual(output.count("CMake Error"), 1)
        for name in [
            *("VulkanHeaders 1.4.328", "validusage.json", "Vulkan-Utility-Libraries", "Python 3.11", "glslang"),
            *("SPIRV-Headers", "xxHash", "nlohmann_json", "CLI11", "Vulkan loader", "meshoptimizer", "GTest"),
            *("benchmark", "apt has no Debian mirror", "git is not installed"),
        ]:
            self.assertIn(name, output.partition("CMake Error")[2])

    def test_an_older_gcc_is_refused_and_nothing_is_downloaded_unasked(self):
        if "Free Software Foundation" not in self.run_command(self.compiler, "--version"):
            self.skipTest("the compiler is not GCC")
        self.add_program("micromamba", f": > '{self.folder}/deps/asked'")
        self.compiler = self.add_program("g++", f'exec "{self.compiler}" -U__GNUC__ -D__GNUC__=15 "$@"')
        output = self.configure("-DCLASP_PROVISION=OFF", expect=1)
        self.assertRegex(output, r"GCC 16 or later: \S+ is 15\..* glslang:")
        self.assertEqual(list((self.folder / "deps").iterdir()), [])


@unittest.skipUnless(GIT and PROVISIONED, "this needs git, and the dependencies that the preset provisions")
class UtilityLibraries(SetupTest):
    def setUp(self):
        super().setUp()
        (self.folder / "deps/conda").symlink_to(Path(CACHE["CLASP_DEPS_DIR"], "conda"))
        self.add_program("git", f'exec "{GIT}" "$@"')
        self.run_command(GIT, "init", "upstream")

    def release(self, tag):
        """Tags a stand-in for the library, which announces itself."""
        (self.folder / "upstream/CMakeLists.txt").write_text(f'message(STATUS "Using {tag}")\n{TARGETS}')
        git = [GIT, "-C", "upstream", "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        for arguments in (["add", "."], ["commit", "-m", tag], ["tag", tag]):
            self.run_command(*git, *arguments)

    def test_upstream_gives_the_chosen_tag_once(self):
        self.release("one")
        self.release("two")
        self.assertRegex(self.configure("-DCLASP_VUL_TAG=one"), "apt has no Debian mirror.*Using one")
        self.assertIn("Using two", self.configure("-DCLASP_VUL_TAG=two"))
        shutil.rmtree(self.folder / "upstream")
        self.assertNotIn("Getting", self.configure())
        self.assertIn("Built target", self.cmake("--build", "build", "--target", "VulkanLayerSettings"))

    def test_git_is_provisioned_where_there_is_none(self):
        self.release("one")
        git = (self.folder / "bin/git").rename(self.folder / "git")
        copy = shutil.which("cp")
        self.add_program("micromamba", f'[ "$9" = git=2.56.0 ] && mkdir -p "$5/bin" && {copy} "{git}" "$5/bin"')
        self.assertIn("Using one", self.configure("-DCLASP_VUL_TAG=one"))

    @unittest.skipUnless(shutil.which("clang++-22"), "clang 22 is not installed")
    def test_clang_is_accepted_only_with_a_cxx23_library(self):
        self.release("one")
        library = Path(self.run_command(self.compiler, "-print-libgcc-file-name").strip()).parent
        self.compiler = shutil.which("clang++-22")
        self.configure("-DCLASP_VUL_TAG=one", f"-DCMAKE_CXX_FLAGS=--gcc-install-dir={library}")
        self.assertIn("has no <print>", self.configure("-DCMAKE_CXX_FLAGS=-nostdinc++", expect=1))

    def test_an_installed_copy_comes_first(self):
        (self.folder / "VulkanUtilityLibrariesConfig.cmake").write_text(TARGETS)
        self.assertNotIn("Getting", self.configure(f"-DCMAKE_PREFIX_PATH={self.folder}"))

    def test_other_contents_under_the_pinned_names_are_refused(self):
        self.release(PINNED_TAG)
        archive = "vulkan-utility-libraries_1.4.309.0.orig.tar.xz"
        self.add_program("apt-get", f"echo file:/debian/; echo other > {archive}")
        for _ in range(2):
            output = self.configure(expect=1)
            self.assertRegex(output, f"debian: .* has SHA-256 .* upstream: {PINNED_TAG} of .* is commit")
            self.assertNotIn("Using", output)

    def test_an_upstream_that_is_silent_or_wants_a_password_fails_soon(self):
        class Refusal(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response(401)
                self.send_header("WWW-Authenticate", 'Basic realm="test"')
                self.end_headers()

        asker = self.add_program("ask", f": > '{self.folder}/asked'")
        self.run_command(GIT, "config", "--global", "core.askPass", asker)
        with http.server.HTTPServer(("127.0.0.1", 0), Refusal) as refusing:
            threading.Thread(target=refusing.serve_forever, daemon=True).start()
            self.addCleanup(refusing.shutdown)
            url = f"-DCLASP_VUL_URL=http://127.0.0.1:{refusing.server_port}/"
            self.assertIn("prompts disabled", self.configure("-DCLASP_VUL_ROUTES=upstream", url, expect=1))
        self.assertFalse((self.folder / "asked").exists())
        with socket.create_server(("127.0.0.1", 0)) as silent:
            start = time.monotonic()
            output = self.configure(f"-DCLASP_VUL_URL=git://127.0.0.1:{silent.getsockname()[1]}/", expect=1)
            self.assertRegex(output, "upstream: git could not get .*timeout")
            self.assertLess(time.monotonic() - start, 60)


if __name__ == "__main__":
    unittest.main()
