"""vkclasp --dump, and the folding of findings in the summary."""

import json
import unittest

from runner_support import FINDINGS, PASSED, RUNNER_FAILED, RunnerTest, finding, reporting
from support import DEMO


class Dump(RunnerTest):
    def headers(self, folder):
        return [json.loads(path.read_text().splitlines()[0]) for path in sorted(folder.glob("*.jsonl"))]

    def test_builds_with_findings(self):
        demo = [DEMO, "--frames", "1", "--fault", "outside-bounds"]
        output = self.vkclasp("--simulate --dump dumps/\u00e9", demo, FINDINGS)
        self.assertIn("dumped 1 build to dumps/\u00e9", output)
        folder = self.folder / "dumps/\u00e9"
        (header,) = self.headers(folder)
        self.assertIn("INSTANTIATE", header["input"]["opType"])
        self.assertEqual(len(list(folder.glob("*.ply"))), 1)

    def test_chosen_builds(self):
        self.vkclasp("--simulate --dump dumps --dump-builds 1,3", [DEMO, "--frames", "1"], PASSED)
        self.assertEqual([header["build"] for header in self.headers(self.folder / "dumps")], [1, 3])

    def test_a_folder_that_cannot_be_made_fails_before_the_run(self):
        (self.folder / "file").write_text("")
        self.vkclasp("--dump file/below", ["touch", "ran"], RUNNER_FAILED)
        self.assertFalse((self.folder / "ran").exists())


class Folding(RunnerTest):
    EVENTS = (finding("error", "cause"), finding("error", "effect", count=400, follows="cause"))

    def test_consequences_are_folded_and_counted(self):
        output = self.vkclasp("", reporting(*self.EVENTS), FINDINGS)
        self.assertIn("and 400 findings probably following from it, under effect", output)
        self.assertNotIn("x error   effect", output)
        self.assertIn("FAILED: 401 findings", output)

    def test_an_ignored_cause_hides_nothing(self):
        self.assertIn("400 x error   effect", self.vkclasp("--ignore cause", reporting(*self.EVENTS), FINDINGS))


if __name__ == "__main__":
    unittest.main()
