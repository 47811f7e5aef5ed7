"""FetchContent and add_subdirectory give what the installed package does, and leave the parent alone."""

import json
import os
import re
import shutil
import unittest
from pathlib import Path

from support import CACHE, DEMO, PATHS, SOURCE, ProductTest

CMAKE = PATHS["cmake"]
# Clasp's settings, and where it found its dependencies.
OWN_ENTRY = re.compile(
    r"CLASP_|Clasp_|FETCHCONTENT_|GIT_|VUL_|UPDATE_DEPS|CMAKE_HAVE_|FIND_PACKAGE_|CMAKE_NUMBER_|.*_DIR$|VUL"
)
PARENT = """
cmake_minimum_required(VERSION 4.4)
project(Parent CXX)
enable_testing()
list(APPEND CMAKE_MODULE_PATH "${CMAKE_SOURCE_DIR}")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/programs")
foreach(name demo docs notices)
  add_custom_target(${name})
endforeach()
install(FILES CMakeLists.txt DESTINATION .)

%s

if(COMMAND clasp_add_test)
  add_executable(game IMPORTED)
  set_target_properties(game PROPERTIES IMPORTED_LOCATION "${GAME}")
  clasp_add_test(clean --simulate COMMAND game --frames 0)
  clasp_add_test(faulty --simulate COMMAND game --frames 0 --fault index-type)
  add_test(NAME version COMMAND Clasp::vkclasp --version)
endif()
"""


@unittest.skipUnless(shutil.which("git"), "git is not installed")
class Subproject(ProductTest):
    def make_repository(self):
        repository = self.folder / "clasp"
        for part in ("cmake", "json", "layer", "tools"):
            shutil.copytree(SOURCE / part, repository / part)
        shutil.copy(SOURCE / "CMakeLists.txt", repository)
        git = ["git", "-C", repository, "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        for words in (["init", "--initial-branch=main"], ["add", "."], ["commit", "--message=Clasp"]):
            self.run_command(*git, *words)
        return repository.as_uri()

    def configure(self, lines):
        """Returns the cache, less what is Clasp's own."""
        (self.folder / "CMakeLists.txt").write_text(PARENT % lines)
        passed = ("CMAKE_MAKE_PROGRAM", "CMAKE_CXX_COMPILER", "CMAKE_PREFIX_PATH", "CLASP_PROVISION", "CLASP_DEPS_DIR")
        options = [
            f"-D{name}={CACHE[name]}"
            for name in (*passed, "CLASP_VUL_ROUTES", "CLASP_VUL_URL", "CLASP_VUL_TAG")
            if name in CACHE
        ]
        # Unoptimised unity files are the quickest to build.
        options += ["-DCMAKE_UNITY_BUILD=ON", "-DCMAKE_UNITY_BUILD_BATCH_SIZE=0", f"-DGAME={DEMO}"]
        self.run_command(CMAKE, "-B", "build", "-G", CACHE["CMAKE_GENERATOR"], *options, CMAKE_CXX_COMPILER_LAUNCHER="")
        entries = re.findall(r"^(\w+):\w+=(.*)", (self.folder / "build/CMakeCache.txt").read_text(), re.MULTILINE)
        return {name: value for name, value in entries if not OWN_ENTRY.match(name)}

    def expect_works(self):
        self.run_command(CMAKE, "--build", "build", "--parallel", str(min(os.cpu_count() or 1, 4)))
        ctest = [CMAKE.with_name("ctest"), "--test-dir", "build"]
        tests = json.loads(self.run_command(*ctest, "--show-only=json-v1"))["tests"]
        self.assertEqual([test["name"] for test in tests], ["clean", "faulty", "version"])
        output = self.run_command(*ctest, "--output-on-failure", expect=8)
        self.assertRegex(output, r"(?s)clean \.+ +Passed.*faulty \.+\*+Failed.*10500.*version \.+ +Passed")

        self.run_command(CMAKE, "--install", "build", "--prefix", self.folder / "installed")
        self.assertEqual([path.name for path in (self.folder / "installed").iterdir()], ["CMakeLists.txt"])
        for name in ("CPackConfig.cmake", "compile_commands.json", "programs"):
            self.assertFalse(Path(self.folder, "build", name).exists(), name)

    def test_both_routes(self):
        for module in ("Dependencies", "Targets", "Modules"):
            (self.folder / f"{module}.cmake").write_text('message(FATAL_ERROR "The parent\'s module was included")')
        url = self.make_repository()
        alone = self.configure("")
        fetched = self.configure(f"""
            include(FetchContent)
            FetchContent_Declare(Clasp GIT_REPOSITORY "{url}" GIT_TAG main SOURCE_DIR "${{CMAKE_SOURCE_DIR}}/clone")
            FetchContent_MakeAvailable(Clasp)""")
        self.assertEqual(fetched, alone)
        self.expect_works()
        # The same clone and build folder, so that nothing is compiled twice.
        self.assertEqual(self.configure("add_subdirectory(clone _deps/clasp-build)"), alone)
        self.expect_works()


if __name__ == "__main__":
    unittest.main()
