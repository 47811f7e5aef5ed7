"""--khronos counts the findings of Khronos' layer, and leaves what the user sees as it was."""

import re
import unittest

from runner_support import CLEAN, FINDINGS, NOT_CHECKED, PASSED, RunnerTest, finding, reporting
from support import DEMO, PATHS

FOUND = {"VK_ADD_LAYER_PATH": PATHS["khronos"]}
EMPTY_BUFFER = "VUID-VkBufferCreateInfo-size-00912"


def seen(output):
    """The program's output, without vkclasp's lines or addresses."""
    return re.sub(r"(?m)^vkclasp: .*\n|0x[0-9a-f]{9,}", "", output)


class Khronos(RunnerTest):
    def khronos(self, steps, expect, options="", **variables):
        return self.scenario(steps, expect, f"--khronos {options}", **FOUND, **variables)

    def test_missing_layer_is_not_a_green_run(self):
        output = self.vkclasp("--simulate --khronos --allow-unchecked", CLEAN, NOT_CHECKED)
        self.assertIn("did not load Khronos", output)

    def test_process_that_reorders_the_layers_is_not_a_green_run(self):
        script = "$S build; VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation $S build"
        self.assertIn("could not hear it", self.script(script, NOT_CHECKED, "--khronos", **FOUND))

    def test_demo_is_correct(self):
        output = self.vkclasp("--simulate --khronos --fail-on warning", [DEMO, "--frames", "1"], PASSED, **FOUND)
        self.assertNotIn("Error: [", output)

    def test_error_counts_with_or_without_a_messenger(self):
        for steps in ("khronos-fault build", "listen khronos-fault build"):
            output = self.khronos(steps, FINDINGS, "--junit junit.xml")
            self.assertIn(f"1 x error   {EMPTY_BUFFER} (Khronos' layer)", output)
            self.assertEqual(self.junit_failures(), [("khronos", EMPTY_BUFFER)])
        self.khronos("khronos-fault build", PASSED, "--ignore 00912")

    def test_error_at_destruction_counts(self):
        self.assertRegex(self.khronos("build leak-a-fence", FINDINGS), r"1 x error +VUID-vkDestroyDevice")

    def test_user_sees_what_the_layers_show_without_the_option(self):
        steps = "khronos-fault listen khronos-fault stop-listening khronos-fault device-fault build"
        for variables in (
            {},
            {"VK_KHRONOS_VALIDATION_DEBUG_ACTION": "VK_DBG_LAYER_ACTION_LOG_MSG"},
            {"VK_KHRONOS_VALIDATION_REPORT_FLAGS": "warn"},
            {"VK_KHRONOS_VALIDATION_LOG_FILENAME": "khronos.log"},
        ):
            alone = self.scenario(
                steps, FINDINGS, VK_INSTANCE_LAYERS="VK_LAYER_KHRONOS_validation", **FOUND, **variables
            )
            self.assertIn("not counted without --khronos", alone)
            output = self.khronos(steps, FINDINGS, **variables)
            self.assertEqual(seen(output), seen(alone))
            self.assertIn(f"3 x error   {EMPTY_BUFFER}", output)
        self.assertEqual((self.folder / "khronos.log").read_text().count(f"[ {EMPTY_BUFFER} ]"), 2)

    def test_false_alarms_do_not_count(self):
        for steps in ("build", "share-a-buffer build", "indirect build"):
            self.assertIn("vkclasp: passed.", self.khronos(steps, PASSED))
        alarm = finding("error", "VUID-x-12307", message="vkCmdBuildClusterAccelerationStructureIndirectNV(): ...")
        heard = {"version": 1, "event": "khronos_heard"}
        output = self.vkclasp("--khronos", reporting(heard, alarm | {"event": "khronos_finding"}), PASSED)
        self.assertIn("12307 (not counted: a known false alarm", output)
        self.vkclasp("--khronos", reporting(heard, alarm), FINDINGS)

    def test_program_without_debug_utils(self):
        output = self.khronos("bare-instance build", FINDINGS)
        self.assertEqual(output.count("Validation Error: [ VUID-vkGetPhysicalDeviceImageFormatProperties-"), 1)

    def test_muting_is_named(self):
        output = self.khronos("khronos-fault build", PASSED, VK_LAYER_MESSAGE_ID_FILTER=EMPTY_BUFFER)
        self.assertIn(f"message_id_filter = {EMPTY_BUFFER}, set by the variable VK_LAYER_MESSAGE_ID_FILTER", output)


if __name__ == "__main__":
    unittest.main()
