import json
import re
import unittest
import zlib

from support import DEMO, VKCLASP, ProductTest

RULES = {
    "wrong-union-member": "pTriangleClusters-parameter",
    "null-input": "pTriangleClusters-parameter",
    "missing-stype": "InputInfoNV-sType-sType",
    "flag-without-extension": "flags-parameter",
    "oversized-clusters": "10440",
    "move-scratch": "12300",
    "scratch-offset": "12300",
    "missing-usage": "12304",
    "short-stride": "10474",
    "destroyed-buffer": "indexBuffer-parameter",
    "index-type": "10500",
    "vertex-count": "CLASP-indices-exceed-vertexCount",
    "overlapping-destinations": "12315",
    "outside-bounds": "CLASP-instantiate-outside-bounds",
    "blas-from-templates": "CLASP-reference-not-cluster",
    "stale-blas": "CLASP-instance-stale-clusters",
    "cluster-in-tlas": "CLASP-instance-not-blas",
    "pipeline-without-clusters": "10578",
}


class Demo(ProductTest):
    def test_correct_run_is_fully_checked_and_silent(self):
        output = self.run_command(VKCLASP, "--simulate", "--fail-on", "warning", "--", DEMO)
        self.assertIn("Rendered 3 frames", output)
        self.assertNotIn("unchecked", output)

        png = (self.folder / "clasp-demo.png").read_bytes()
        pixels = zlib.decompress(png[png.index(b"IDAT") + 4 : png.index(b"IEND") - 8])
        clusters = int(re.search(r"of (\d+) clusters", output)[1])
        # The waves hide a few clusters.
        self.assertIn(len(set(pixels) - {0}), range(clusters * 9 // 10, clusters + 1))

    def test_each_fault_is_first_reported_as_its_rule(self):
        listed = [line.split()[0] for line in self.run_command(DEMO, "--list-faults").splitlines()]
        self.assertCountEqual(listed, RULES)
        for fault, rule in RULES.items():
            with self.subTest(fault):
                command = [DEMO, "--fault", fault, "--frames", "2"]
                self.run_command(VKCLASP, "--simulate", "--report", "report", "--", *command, expect=1)
                events = map(json.loads, (self.folder / "report").read_text().splitlines())
                first = next(e for e in events if e["event"] == "finding" and e["severity"] == "error")
                self.assertTrue(first["id"].endswith(rule), first)


if __name__ == "__main__":
    unittest.main()
