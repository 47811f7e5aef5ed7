"""Processes that outlive the command, and runs that are killed, interrupted or nested."""

import os
import signal
import unittest

from runner_support import FINDINGS, NOT_CHECKED, PASSED, SCENARIO, RunnerTest
from support import VKCLASP

# Leaves a child that has the layer loaded, and that goes on once the file `go` exists.
LEAVES_A_CHILD = (
    "setsid $S build await-go device-fault build > child.log 2>&1 & until [ -e ready ]; do sleep 0.05; done"
)


class Processes(RunnerTest):
    def once_waiting(self, action, expect, options=""):
        """Takes the action, in which $! is vkclasp, once vkclasp says that it waits."""
        script = f"""
            "$@" > log 2>&1 &
            until grep -q 'waiting for process [1-9]' log 2> /dev/null; do sleep 0.05; done
            {action}; wait $!; status=$?; cat log; exit $status"""
        command = [VKCLASP, "--simulate", *options.split(), "--", "sh", "-c", LEAVES_A_CHILD]
        return self.run_command("sh", "-c", script, "-", *command, expect=expect, S=SCENARIO)

    def test_findings_of_a_child_that_outlives_the_command_count(self):
        self.assertIn("10488", self.once_waiting("touch go", FINDINGS))

    def test_wait_can_be_interrupted_and_the_run_then_fails(self):
        self.assertIn("was interrupted", self.once_waiting("kill -INT $!", NOT_CHECKED, "--allow-unchecked"))

    def test_child_that_loads_the_layer_after_the_command_ends_counts(self):
        script = "(while kill -0 $$ 2> /dev/null; do sleep 0.05; done; exec $S device-fault build) &"
        self.assertIn("10488", self.script(script, FINDINGS))

    def test_daemon_without_the_layer_is_named_and_left_running(self):
        output = self.script("sleep 3600 > /dev/null 2>&1 & echo $! > daemon; $S build", PASSED)
        os.kill(int((self.folder / "daemon").read_text()), signal.SIGTERM)
        self.assertIn("have not loaded the layer", output)

    def test_kept_report_has_the_findings_when_vkclasp_is_killed(self):
        script = "$S device-fault build; kill -9 $PPID"
        self.script(script, -signal.SIGKILL, "--report kept", TMPDIR=self.folder)
        self.assertIn("10488", self.events("kept", "finding")[0]["id"])

    def test_report_can_go_to_a_pipe(self):
        output = self.scenario("device-fault build", FINDINGS, "--report /dev/stdout")
        self.assertEqual(output.count('"event":"finding"'), 1)

    def test_users_own_report_file_is_appended_to(self):
        for _ in range(2):
            self.scenario("device-fault build", FINDINGS, VK_CLASP_REPORT_FILE="own")
        self.assertEqual(len(self.events("own", "finding")), 2)

    def test_enclosing_run_counts_everything_once(self):
        script = '"$V" --report inner -- $S device-fault build submit-blocked _exit; "$V" -- $S device-fault build'
        summary = self.script(script, FINDINGS, V=VKCLASP).split("FAILED")[-2]
        self.assertIn("2 x error", summary)
        self.assertIn("1 x unfinished", summary)
        self.assertEqual(len(self.events("inner", "finding")), 1)


if __name__ == "__main__":
    unittest.main()
