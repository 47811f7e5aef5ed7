"""What the tests of vkclasp share."""

import json
import sys
import xml.etree.ElementTree as ET

from support import BUILD, DEMO, VKCLASP, ProductTest

PASSED, FINDINGS, COMMAND_FAILED, NOT_CHECKED, RUNNER_FAILED = range(5)
CLEAN = [DEMO, "--frames", "0"]
FAULTY = [*CLEAN, "--fault", "oversized-clusters"]
SCENARIO = BUILD / "bin/clasp-scenario"
ACTIVE = {"version": 1, "event": "device", "active": True, "device_checks": True}
BUILT = {"version": 1, "event": "checked", "queries": 1, "builds_recorded": 1, "builds_executed": 1, "records": 1}


def reporting(*events):
    """A command that checks a build and reports these events, as the layer would."""
    script = "import os, sys; open(os.environ['VK_CLASP_REPORT_FILE'], 'a').write(sys.argv[1])"
    return [sys.executable, "-c", script, "".join(json.dumps(event) + "\n" for event in (ACTIVE, BUILT, *events))]


def finding(severity, rule="VUID-x-12345", **members):
    return {"version": 1, "event": "finding", "id": rule, "severity": severity, "count": 1, **members}


class RunnerTest(ProductTest):
    def vkclasp(self, options, command, expect, **variables):
        return self.run_command(VKCLASP, *options.split(), "--", *command, expect=expect, **variables)

    def scenario(self, steps, expect, options="", **variables):
        """The steps are those of scenario.cpp."""
        return self.vkclasp(f"--simulate {options}", [SCENARIO, *steps.split()], expect, **variables)

    def script(self, text, expect, options="", **variables):
        """In the script, $S is clasp-scenario."""
        return self.vkclasp(f"--simulate {options}", ["sh", "-c", text], expect, S=SCENARIO, **variables)

    def events(self, name, event):
        lines = map(json.loads, (self.folder / name).read_text().splitlines())
        return [line for line in lines if line["event"] == event]

    def junit_failures(self):
        cases = ET.parse(self.folder / "junit.xml").iter("testcase")
        return [(case.get("classname"), case.get("name")) for case in cases if case.find("failure") is not None]
