"""vkclasp under the loader settings file that vkconfig keeps while it is open."""

import json
import unittest

from runner_support import FINDINGS, NOT_CHECKED, RunnerTest
from support import BUILD


class Vkconfig(RunnerTest):
    def open_vkconfig(self, **controls):
        layers = [
            {
                "control": control,
                "name": f"VK_LAYER_CLASP_cluster_{name}",
                "path": str(BUILD / f"share/vulkan/explicit_layer.d/VkLayer_clasp_{name}.json"),
                "treat_as_implicit_manifest": False,
            }
            for name, control in controls.items()
        ]
        layers.append({"control": "unordered_layer_location"})
        path = self.folder / ".local/share/vulkan/loader_settings.d/vk_loader_settings.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps({"file_format_version": "1.0.0", "settings_array": [{"layers": layers}]}))

    def test_run_is_checked_in_the_order_of_vkconfig(self):
        for controls in ({}, {"simulator": "auto", "validation": "auto"}, {"simulator": "on", "validation": "on"}):
            with self.subTest(controls):
                self.open_vkconfig(**controls)
                self.scenario("device-fault build", FINDINGS)

    def test_layer_that_vkconfig_turns_off_is_blamed_on_it(self):
        self.open_vkconfig(simulator="auto", validation="off")
        self.assertIn("is vkconfig open?", self.scenario("build", NOT_CHECKED))
        self.open_vkconfig(simulator="off", validation="auto")
        self.assertIn("is vkconfig open?", self.script("$S build; true", NOT_CHECKED))


if __name__ == "__main__":
    unittest.main()
