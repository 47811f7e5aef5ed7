"""The manifests and the manual's tables agree with their sources."""

import json
import os
import sys
import unittest
from pathlib import Path

from support import BUILD, SOURCE, ProductTest

MANIFESTS = sorted((BUILD / "share/vulkan").glob("*_layer.d/*.json"))


class Documents(ProductTest):
    def test_generated_tables_are_current(self):
        """If this fails, build the target `docs`."""
        for script, source, page in [
            ("catalogue.py", "layer/validation", "rules.md"),
            ("settings.py", "json/validation_layer.json", "settings.md"),
            ("settings.py", "json/simulator_layer.json", "simulator.md"),
        ]:
            generator = SOURCE / "cmake/generators" / script
            arguments = ["manual", SOURCE / source, SOURCE / "docs" / page, "--check"]
            self.run_command(sys.executable, "-B", generator, *arguments)

    def test_manifests_name_their_library_and_presets_name_settings(self):
        self.assertEqual(len(MANIFESTS), 3)
        for path in MANIFESTS:
            layer = json.loads(path.read_text())["layer"]
            self.assertFalse(Path(layer["library_path"]).is_absolute())
            self.assertTrue((path.parent / layer["library_path"]).is_file())
            self.assertEqual("disable_environment" in layer, path.parent.name == "implicit_layer.d")
            keys = {setting["key"] for setting in layer["features"]["settings"]}
            for preset in layer["features"]["presets"]:
                self.assertLessEqual({setting["key"] for setting in preset["settings"]}, keys)

    @unittest.skipUnless(
        os.environ.get("CLASP_LAYER_SCHEMA"), "CLASP_LAYER_SCHEMA is not vkconfig's layers_schema.json"
    )
    def test_manifests_pass_the_schema_of_vkconfig(self):
        import jsonschema

        schema = json.loads(Path(os.environ["CLASP_LAYER_SCHEMA"]).read_text())
        for path in MANIFESTS:
            jsonschema.validate(json.loads(path.read_text()), schema)


if __name__ == "__main__":
    unittest.main()
