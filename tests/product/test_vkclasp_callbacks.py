"""Callbacks that lock, exit or throw. Each needs a process of its own."""

import unittest

from runner_support import FINDINGS, RunnerTest


class Callbacks(RunnerTest):
    def test_callback_waits_for_the_programs_next_call_and_may_take_its_lock(self):
        steps = "listen-and-lock lock device-fault record submit-blocked unblock await-finding say wait"
        output = self.scenario(steps, FINDINGS)
        self.assertRegex(output, r"step\nheard \S+10488 on the main thread")

    def test_callback_may_exit_while_an_exit_handler_destroys_the_device(self):
        for fault in ("host-fault", "device-fault"):
            output = self.scenario(f"listen-and-exit {fault} second-device-fault build say", FINDINGS)
            self.assertEqual(output.count("heard "), 1)
            self.assertIn("destroyed\n", output)
            self.assertNotRegex(output, "step\n|the command failed")
        self.assertIn("FAILED: 2 findings", output)

    def test_callback_that_throws_is_named_and_called_again(self):
        for reaction, said in [("listen-and-throw", "boom"), ("listen-and-throw-int", "not a std::exception")]:
            output = self.scenario(f"{reaction} host-fault device-fault build", FINDINGS)
            self.assertEqual(output.count(f"debug callback threw an exception ({said})"), 2)
            self.assertIn("FAILED: 2 findings.", output)
            self.assertNotIn("out of memory", output)


if __name__ == "__main__":
    unittest.main()
