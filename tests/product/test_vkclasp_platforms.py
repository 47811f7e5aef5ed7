"""What vkclasp does for windowed programs, for GitHub Actions, and for the loader's search."""

import json
import shutil
import unittest

from runner_support import (
    CLEAN,
    COMMAND_FAILED,
    FAULTY,
    FINDINGS,
    PASSED,
    RUNNER_FAILED,
    RunnerTest,
    finding,
    reporting,
)
from support import BUILD, VKCLASP

PRESENTER = BUILD / "bin/clasp-presenter"
RATE = "VK_KHR_fragment_shading_rate"
SIMULATED = {"VK_INSTANCE_LAYERS": "VK_LAYER_CLASP_cluster_simulator"}


class Frames(RunnerTest):
    def test_endless_program_passes_with_every_build_checked(self):
        output = self.vkclasp("--simulate --frames 5", [PRESENTER], PASSED)
        self.assertIn("frame 5\n", output)
        self.assertNotIn("frame 6", output)
        self.assertIn("ended the program at frame 5", output)
        self.assertIn("on the device, 5 builds", output)

    def test_finding_in_the_last_frame_counts(self):
        self.vkclasp("--simulate --frames 2", [PRESENTER, "fault"], PASSED)
        self.assertIn("10488", self.vkclasp("--simulate --frames 3", [PRESENTER, "fault"], FINDINGS))

    def test_program_that_ends_first_keeps_its_status(self):
        self.assertNotIn("ended the program", self.vkclasp("--simulate --frames 9", CLEAN, PASSED))
        self.vkclasp("--frames 9", ["false"], COMMAND_FAILED)

    def test_count_must_be_positive(self):
        for count in ("0", "-1", "many"):
            self.assertIn("--frames", self.vkclasp(f"--frames {count}", ["true"], RUNNER_FAILED))


class Pretend(RunnerTest):
    def test_is_suggested_and_then_works(self):
        output = self.vkclasp("--simulate --frames 1", [PRESENTER, "require"], COMMAND_FAILED)
        self.assertRegex(output, f"add --pretend .*{RATE}, discrete-gpu")
        self.vkclasp(f"--simulate --frames 1 --pretend {RATE}", [PRESENTER, "require"], PASSED)

    def test_real_use_fails_the_run(self):
        output = self.vkclasp(f"--simulate --frames 2 --pretend {RATE}", [PRESENTER, "require", "use"], COMMAND_FAILED)
        self.assertIn(f"it used what is only pretended: {RATE} (vkCmdSetFragmentShadingRateKHR).", output)

    def test_needs_the_simulator(self):
        self.assertIn("--simulate", self.vkclasp("--pretend discrete-gpu", ["true"], RUNNER_FAILED))


class Annotations(RunnerTest):
    def commands(self, command, expect, **variables):
        return [line for line in self.vkclasp("", command, expect, **variables).splitlines() if line.startswith("::")]

    def test_text_stays_text(self):
        text = "50% of\r\n::stop-commands::x"
        command = reporting(finding("error", "a:b,c", message=text, count=2), finding("warning", message="é"))
        self.assertEqual(self.commands(command, FINDINGS), [])
        expected = [
            "::error title=a%3Ab%2Cc (2 times)::50%25 of%0D%0A::stop-commands::x",
            "::warning title=VUID-x-12345::é",
        ]
        self.assertEqual(self.commands(command, FINDINGS, GITHUB_ACTIONS="true"), expected)
        # After a failure, the summary repeats the message.
        failing = ["sh", "-c", '"$@"; printf unfinished; exit 1', "sh", *command]
        self.assertEqual(self.commands(failing, FINDINGS, GITHUB_ACTIONS="true"), expected)

    def test_other_failures_get_one_and_a_pass_none(self):
        (line,) = self.commands(["false"], COMMAND_FAILED, GITHUB_ACTIONS="true")
        self.assertRegex(line, "^::error title=vkclasp::FAILED: the command failed")
        self.assertEqual(self.commands(reporting(), PASSED, GITHUB_ACTIONS="true"), [])


class Loading(RunnerTest):
    def install(self, name):
        for part in ("lib", "share"):
            shutil.copytree(BUILD / part, self.folder / name / part)
        (self.folder / name / "bin").mkdir()
        return shutil.copy(VKCLASP, self.folder / name / "bin")

    def manifests(self):
        return sorted((self.folder / ".local/share/vulkan").glob("*_layer.d/*.json"))

    def test_registered_layers_need_no_path(self):
        other = self.folder / ".local/share/vulkan/explicit_layer.d/other.json"
        other.parent.mkdir(parents=True)
        other.write_text("{}")
        for vkclasp in (VKCLASP, self.install('é 日本: "x"')):
            self.run_command(vkclasp, "--register")
            self.assertEqual(len(self.manifests()), 4)
        self.assertIn("10440", self.run_command(*FAULTY, CLASP_ENABLE="1", **SIMULATED))
        self.assertNotIn("10440", self.run_command(*FAULTY, **SIMULATED))
        self.run_command(VKCLASP, "--unregister")
        self.assertEqual(self.manifests(), [other])
        self.assertEqual(self.run_command(VKCLASP, "--unregister"), "")

    def test_installation_in_the_loaders_folder_is_left_alone(self):
        vkclasp = self.install(".local")
        before = {path: path.read_text() for path in self.manifests()}
        for option in ("--register", "--unregister"):
            self.run_command(vkclasp, option)
            self.assertEqual({path: path.read_text() for path in self.manifests()}, before)

    def test_registering_takes_no_command(self):
        self.vkclasp("--register", ["true"], RUNNER_FAILED)
        self.assertEqual(self.manifests(), [])

    def test_installation_may_have_the_list_separator_in_its_path(self):
        self.run_command(self.install("a:b"), "--simulate", "--", *FAULTY, expect=FINDINGS)

    def test_each_preset_undoes_the_others(self):
        for path in (BUILD / "share/vulkan/explicit_layer.d").glob("*.json"):
            presets = json.loads(path.read_text())["layer"]["features"]["presets"]
            self.assertEqual(len({frozenset(s["key"] for s in preset["settings"]) for preset in presets}), 1, path)


if __name__ == "__main__":
    unittest.main()
