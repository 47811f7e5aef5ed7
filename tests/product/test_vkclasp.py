import shutil
import unittest
import xml.etree.ElementTree as ET

from runner_support import (
    CLEAN,
    COMMAND_FAILED,
    FAULTY,
    FINDINGS,
    NOT_CHECKED,
    PASSED,
    RUNNER_FAILED,
    RunnerTest,
    finding,
    reporting,
)
from support import DEMO, PATHS, VKCLASP


class Runner(RunnerTest):
    def test_clean_run_passes_with_a_summary(self):
        self.assertIn("on the device, 1 builds and 72 records", self.vkclasp("--simulate", CLEAN, PASSED))

    def test_findings_are_grouped_by_rule_whatever_the_duplicate_limit(self):
        command = [DEMO, "--fault", "blas-from-templates", "--frames", "5"]
        output = self.vkclasp("--simulate", command, FINDINGS, VK_CLASP_DUPLICATE_MESSAGE_LIMIT="1")
        self.assertIn("360 x error   CLASP-reference-not-cluster", output)

    def test_failure_of_the_command_is_told_apart(self):
        self.assertIn("status 7", self.vkclasp("--simulate", ["sh", "-c", '"$@"; exit 7', "-", *CLEAN], COMMAND_FAILED))
        self.assertIn("could not be started", self.vkclasp("", ["no-such-program"], COMMAND_FAILED))

    def test_validating_nothing_fails_with_the_likely_cause(self):
        self.assertIn("never loaded", self.vkclasp("", ["true"], NOT_CHECKED))
        tolerant = ["sh", "-c", '"$@"; true', "-", *CLEAN]
        self.assertIn("add --simulate", self.vkclasp("", tolerant, NOT_CHECKED))
        output = self.vkclasp("--simulate", tolerant, NOT_CHECKED, VK_LOADER_LAYERS_DISABLE="*CLASP*")
        self.assertIn("VK_LOADER_LAYERS_DISABLE", output)

    def test_findings_of_parallel_children_count_and_survive_a_crash(self):
        script = 'for i in 1 2 3 4; do "$@" & done; wait; kill -9 $$'
        output = self.vkclasp("--simulate", ["sh", "-c", script, "-", *FAULTY], FINDINGS)
        self.assertIn("4 x error", output)
        self.assertIn("killed by signal 9", output)

    def test_finding_survives_the_death_of_its_own_process(self):
        output = self.vkclasp("--simulate", FAULTY, FINDINGS, VK_CLASP_DEBUG_ACTION="VK_DBG_LAYER_ACTION_BREAK")
        self.assertIn("killed by signal 5", output)
        self.assertIn("10440", output)

    def test_fail_on_and_ignore(self):
        self.vkclasp("", reporting(finding("warning")), PASSED)
        self.vkclasp("--fail-on warning", reporting(finding("warning")), FINDINGS)
        self.vkclasp("--fail-on warning", reporting(finding("info")), PASSED)
        self.assertIn("1 x ignored", self.vkclasp("--ignore 12345", reporting(finding("error")), PASSED))
        self.vkclasp("--ignore vuid-x-12345 --ignore other", reporting(finding("error")), PASSED)
        self.vkclasp("--ignore 2345", reporting(finding("error")), FINDINGS)

    def test_junit_keeps_text_as_text(self):
        text = '</failure> & "é"\n]]>'
        self.vkclasp("--junit junit.xml", reporting(finding("error", message=text + "\x01")), FINDINGS)
        suite = ET.parse(self.folder / "junit.xml").find("testsuite")
        self.assertEqual(suite.get("failures"), "1")
        self.assertEqual(suite.find("testcase[@name='VUID-x-12345']/failure").text, text + "\ufffd")

    def test_words_reach_the_command_unchanged(self):
        words = ["a b", "$(false)", "", "[x,y]", "--junit", "--"]
        output = self.vkclasp("", ["printf", "<%s>", *words], NOT_CHECKED)
        self.assertIn("".join(f"<{word}>" for word in words), output)

    def test_report_that_is_damaged_or_unwritable_fails_the_run(self):
        self.assertIn("version 2", self.vkclasp("", reporting({"version": 2}), RUNNER_FAILED))
        self.vkclasp("", reporting({"version": 1, "event": "from a later layer"}), PASSED)
        script = 'rm "$VK_CLASP_REPORT_FILE"; mkdir "$VK_CLASP_REPORT_FILE"; "$@"; true'
        output = self.vkclasp("--simulate", ["sh", "-c", script, "-", *CLEAN], RUNNER_FAILED)
        self.assertIn("CLASP-report-unwritable", output)

    def test_bad_usage_fails_before_the_command_runs(self):
        self.vkclasp("--junit absent/junit.xml", ["touch", "ran"], RUNNER_FAILED)
        self.vkclasp("--fail-on everything", ["touch", "ran"], RUNNER_FAILED)
        self.assertFalse((self.folder / "ran").exists())
        self.vkclasp("", [], RUNNER_FAILED)

    def test_missing_layer_is_not_a_green_run(self):
        self.assertIn(
            "is missing", self.run_command(shutil.copy(VKCLASP, self.folder), "--", "true", expect=RUNNER_FAILED)
        )

    def test_users_layers_keep_working(self):
        for variable in ("VK_LAYER_PATH", "VK_ADD_LAYER_PATH"):
            variables = {variable: PATHS["khronos"], "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation"}
            output = self.vkclasp("--simulate", FAULTY, FINDINGS, VK_LOADER_DEBUG="layer", **variables)
            self.assertIn('Insert instance layer "VK_LAYER_KHRONOS_validation"', output)


if __name__ == "__main__":
    unittest.main()
