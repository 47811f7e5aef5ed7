"""vkclasp passes only a run that it checked."""

import unittest

from runner_support import COMMAND_FAILED, FINDINGS, NOT_CHECKED, PASSED, SCENARIO, RunnerTest, finding, reporting
from support import SOURCE

ALLOW = "--allow-unchecked"


def gap(reason, **members):
    return {"version": 1, "event": "unchecked", "reason": reason, "count": 3, **members}


class Checked(RunnerTest):
    def test_run_that_executes_no_build_is_not_checked(self):
        for steps, said in [("", "no cluster command"), ("query", "sizes were queried"), ("record", "none was exec")]:
            self.assertRegex(self.scenario(steps, NOT_CHECKED), f"FAILED: .*{said}.*{ALLOW}")
            self.assertRegex(self.scenario(steps, PASSED, ALLOW), f"passed, though .*{said}")

    def test_no_option_accepts_a_run_without_the_layer_or_the_extension(self):
        self.assertIn("never loaded", self.vkclasp(ALLOW, ["true"], NOT_CHECKED))
        self.assertIn("add --simulate", self.vkclasp(ALLOW, ["sh", "-c", '"$0"; true', SCENARIO], NOT_CHECKED))

    def test_processes_and_devices_that_build_nothing_are_listed_beside_one_that_does(self):
        output = self.script("$S query; $S build second-device; $S device_checks=false query", PASSED)
        self.assertIn("no build was checked on 3 of 4 devices", output)

    def test_idle_processes_do_not_add_up_to_a_checked_run(self):
        self.script("$S query; $S record", NOT_CHECKED)

    def test_checked_process_does_not_cover_for_one_without_device_checks(self):
        script = "$S build; $S device_checks=false build"
        self.assertIn("device checks were off", self.script(script, NOT_CHECKED, "--junit junit.xml"))
        self.assertEqual(self.junit_failures(), [("clasp", "the work was checked")])
        self.assertIn("1 of 2 devices", self.script(script, PASSED, f"{ALLOW} --junit junit.xml"))
        self.assertEqual(self.junit_failures(), [])

    def test_only_routine_gaps_pass(self):
        output = self.vkclasp("", reporting(gap("new", routine=True, text="Why.")), PASSED)
        self.assertIn("unchecked: 3 x new (routine): Why.", output)
        for event in (gap("new", routine=False), gap("history", routine=False), gap("new"), gap("budget")):
            self.assertIn(f"unchecked: 6 x {event['reason']}", self.vkclasp("", reporting(event, event), NOT_CHECKED))
            self.vkclasp(ALLOW, reporting(event), PASSED)

    def test_allowing_unchecked_work_allows_its_warning_and_no_other(self):
        options = f"{ALLOW} --fail-on warning"
        self.vkclasp(options, reporting(finding("warning", "CLASP-checks-incomplete"), gap("budget")), PASSED)
        self.vkclasp(options, reporting(finding("warning"), gap("budget")), FINDINGS)

    def test_process_that_ends_with_builds_in_flight(self):
        for ending in ("exit", "_exit"):
            output = self.scenario(f"build device-fault submit-blocked {ending}", NOT_CHECKED, "--report kept")
            self.assertIn("unchecked: 1 x unfinished", output)
            self.assertEqual([line["reason"] for line in self.events("kept", "unchecked")], ["unfinished"])
        self.assertIn("1 x unfinished", self.scenario("build submit-blocked crash", COMMAND_FAILED))
        self.script("$S build submit-blocked crash; $S build", NOT_CHECKED)

    def test_faulty_last_frame_that_finished_is_found_and_shown(self):
        output = self.scenario("listen device-fault record submit-blocked unblock await-finding exit", FINDINGS)
        self.assertRegex(output, r"Validation Error: \[ \S+10488")

    def test_summary_has_the_message_that_a_crashed_program_never_heard(self):
        output = self.scenario("listen device-fault record submit-blocked unblock await-finding crash", FINDINGS)
        self.assertEqual(output.count("clusterID is 0xffffffff"), 1)
        self.assertNotIn("heard", output)

    def test_process_that_waited_may_end_as_it_likes(self):
        for ending in ("exit", "_exit"):
            self.assertNotIn("unchecked", self.scenario(f"build submit wait {ending}", PASSED))

    def test_report_grows_far_slower_than_the_frames(self):
        steps = "message_id_filter=10488 device-fault record 2000-frames"
        lengths = []
        for more in ("", " 2000-frames"):
            output = self.scenario(steps + more, PASSED, "--report kept")
            lengths.append(len((self.folder / "kept").read_text().splitlines()))
        self.assertIn("4000 builds", output)
        self.assertRegex(output, r"4000 x error .*\(muted\)")
        self.assertLess(lengths[1] - lengths[0], 1000)

    def test_report_of_clasp_0_1_is_read(self):
        sample = SOURCE / "tests/product/report_0.1.jsonl"
        command = ["sh", "-c", 'cat "$0" >> "$VK_CLASP_REPORT_FILE"', sample]
        output = self.vkclasp("", command, FINDINGS)
        self.assertIn("216 x error   CLASP-reference-not-cluster", output)
        self.assertIn("on the device, 10 builds and 507 records", output)
        self.vkclasp("--ignore CLASP-reference-not-cluster", command, PASSED)
        self.assertIn("x history (routine)", self.vkclasp("", reporting(gap("history")), PASSED))


if __name__ == "__main__":
    unittest.main()
