"""Includes point one way: each folder of layer/ uses only those that its target names, and no feature uses another."""

import re
import unittest
from pathlib import Path

from support import SOURCE

LAYER = SOURCE / "layer"
USES = {line.split()[0]: line.split()[1:] for line in Path("modules.txt").read_text().splitlines()}


def module_of(path):
    """A file outside every module belongs to its layer, which may use all of that layer's features."""
    return max((module for module in USES if path.startswith(module + "/")), key=len, default=path.partition("/")[0])


def reach(module):
    direct = USES.get(module, [other for other in USES if other.startswith(module + "/")])
    return {module}.union(*map(reach, direct))


def wrong_includes(path, text):
    included = re.findall(r'#include "(?:spirv/)?([^"]+/[^"]+)"', text)
    # A module's shaders are in the generated header that bears its name.
    return [i for i in included if module_of(i.removesuffix(".h") + "/") not in reach(module_of(path))]


class Layout(unittest.TestCase):
    def test_every_include_points_the_right_way(self):
        sources = [p for p in LAYER.rglob("*") if p.suffix in (".h", ".cpp", ".inc", ".glsl", ".comp")]
        self.assertGreater(len(sources), 100)
        for source in sources:
            path = source.relative_to(LAYER).as_posix()
            self.assertEqual(wrong_includes(path, source.read_text()), [], path)

    def test_a_wrong_one_would_be_noticed(self):
        for path, included in [
            ("track/a.h", "gpu/gpu_context.h"),
            ("validation/engine/a.h", "validation/ledger/ledger.h"),
            ("validation/features/loss/a.h", "validation/features/cluster/operation.h"),
            ("validation/features/loss/a.h", "spirv/validation/features/cluster.h"),
            ("simulator/layer.cpp", "validation/report/finding.h"),
        ]:
            self.assertEqual(len(wrong_includes(path, f'#include "{included}"')), 1, path)


if __name__ == "__main__":
    unittest.main()
