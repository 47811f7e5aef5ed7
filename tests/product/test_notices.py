"""cmake/notices.py finds a dependency's licence wherever its kind of installation keeps it."""

import sys
import unittest

from support import SOURCE, ProductTest


class Notices(ProductTest):
    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def generate(self, expect=0):
        script = SOURCE / "cmake/notices.py"
        return self.run_command(sys.executable, script, "out", "--part", "xxhash", "none", "usr/include", expect=expect)

    def setUp(self):
        super().setUp()
        self.write("usr/include/xxhash.h", "/* Copyright 2001 An Author */\nint code;\n// A remark.\n")

    def test_debians_copyright_file_brings_the_licence_that_it_refers_to(self):
        self.write("usr/share/doc/libxxhash-dev/copyright", "See /usr/share/common-licenses/Some-2.0.")
        self.write("usr/share/common-licenses/Some-2.0", "The common terms")
        self.write("usr/share/licenses/another/LICENSE", "Unrelated terms")
        self.assertEqual(self.generate(), "")
        notices = (self.folder / "out").read_text()
        self.assertRegex(notices, "(?s)Copyright 2001 An Author.*See /usr.*The common terms")
        self.assertNotRegex(notices, "Unrelated|code;|remark")
        self.assertIn("Some-2.0", (self.folder / "out.d").read_text())

    def test_no_licence_file_is_a_warning(self):
        self.assertIn("warning: xxHash has no licence file", self.generate())
        self.assertIn("An Author", (self.folder / "out").read_text())

    def test_no_dependency_is_an_error(self):
        (self.folder / "usr/include/xxhash.h").unlink()
        self.assertIn("no xxhash.h", self.generate(expect=1))


if __name__ == "__main__":
    unittest.main()
