"""What weakens checking is never unseen."""

import unittest

from runner_support import FINDINGS, NOT_CHECKED, PASSED, RUNNER_FAILED, RunnerTest
from support import BUILD


class Settings(RunnerTest):
    def from_each_source(self, key, value, steps, expect):
        """Yields the output for each way to give a setting, having checked that it names that way."""

        def named(output, source):
            self.assertIn(f"setting: {key} = {value}, set by {source}\n", output)
            return output

        for variable in (f"VK_CLASP_{key.upper()}", f"VK_{key.upper()}"):
            yield named(self.scenario(steps, expect, **{variable: value}), f"the variable {variable}")
        yield named(self.scenario(f"{key}={value} {steps}", expect), "the program's own VkLayerSettingsCreateInfoEXT")
        for folder in (self.folder, self.folder / ".local/share/vulkan/settings.d"):
            folder.mkdir(parents=True, exist_ok=True)
            file = folder / "vk_layer_settings.txt"
            file.write_text(f"clasp_cluster_validation.{key} = {value}\n")
            yield named(self.scenario(steps, expect), f"the file {file}")

    def test_device_checks_off(self):
        for output in self.from_each_source("device_checks", "false", "device-fault build", NOT_CHECKED):
            self.assertIn("FAILED: device checks were off", output)

    def test_muted_error(self):
        for output in self.from_each_source("message_id_filter", "10488", "device-fault build build _exit", PASSED):
            self.assertRegex(output, r"2 x error +\S+10488 \(muted\)")
            self.assertIn("passed, though settings muted 2 findings.", output)

    def test_defaults_are_not_named_even_if_given(self):
        self.assertNotIn("setting:", self.scenario("device_checks=true drop_invalid_builds=false build", PASSED))

    def test_skipped_calls(self):
        ignore = "--ignore VUID-VkClusterAccelerationStructureCommandsInfoNV-sType-sType"
        skipped = "skipped: 1 x vkCmdBuildClusterAccelerationStructureIndirectNV, by "
        output = self.scenario("listen-and-skip build host-fault build", PASSED, ignore)
        self.assertIn(skipped + "the program's own callback", output)
        output = self.scenario("debug_action=VK_DBG_LAYER_ACTION_FAIL host-fault build", NOT_CHECKED, ignore)
        self.assertIn(skipped + "debug_action", output)
        self.assertIn("setting: debug_action = VK_DBG_LAYER_ACTION_FAIL, set by the program's own", output)

    def test_report_file_cannot_take_a_process_out_of_the_run(self):
        (self.folder / "vk_layer_settings.txt").write_text("clasp_cluster_validation.report_file =\n")
        self.scenario("report_file=/dev/null device-fault build", FINDINGS)
        output = self.script("VK_CLASP_REPORT_FILE=own $S device-fault build", FINDINGS)
        self.assertIn("report_file = own, set by the variable VK_CLASP_REPORT_FILE", output)
        self.assertEqual(len(self.events("own", "finding")), 1)
        output = self.script("unset VK_CLASP_REPORT_FILE; $S device-fault build", FINDINGS)
        self.assertIn("cleared the variable VK_CLASP_REPORT_FILE", output)

    def test_emptied_report_fails_the_run(self):
        script = '$S device-fault build; : > "$VK_CLASP_REPORT_FILE"; $S build'
        self.assertIn("emptied or replaced the report", self.script(script, RUNNER_FAILED))

    def test_child_cannot_switch_the_layer_off(self):
        for variable in ("CLASP_DISABLE=1", "VK_LOADER_LAYERS_DISABLE=~all~", "VK_INSTANCE_LAYERS="):
            for implicit in ({}, {"XDG_DATA_DIRS": BUILD / "share"}):
                output = self.script(f"{variable} $S device-fault build", FINDINGS, **implicit)
                self.assertEqual("setting: CLASP_DISABLE = 1" in output, variable == "CLASP_DISABLE=1")


if __name__ == "__main__":
    unittest.main()
