"""Every VUID of both extensions is in the catalogue, and every fault in the catalogue has fired in a test."""

import json
import re
import sys
import unittest

from support import BUILD, PATHS, SOURCE

sys.path.insert(0, str(SOURCE / "cmake/generators"))
import catalogue

CATALOGUE = catalogue.load(SOURCE / "layer/validation")
IMPLEMENTED = {rule[key] for rule in catalogue.rules(CATALOGUE) for key in ("id", "template_id") if key in rule}
EXCEPTED = {vuid for exception in CATALOGUE["exceptions"] for vuid in exception["ids"]}
REGISTRY = catalogue.valid_usage(PATHS["registry"])
# Registries up to 1.4.341 have the retired 12307 in place of the next two, and two more retired ones.
UNSETTLED = ("-12307", "-12381", "-12382", "-10561", "PartitionedAccelerationStructureInfoNV-scratchData-parameter")
FIRED = {}
for line in set((BUILD / "tests/fired_rules.txt").read_text(errors="replace").splitlines()):
    rule_id, _, text = line.partition(" ")
    FIRED.setdefault(rule_id, []).append(text)


class Coverage(unittest.TestCase):
    maxDiff = None

    def test_every_vuid_is_implemented_or_has_a_reason(self):
        subject = re.compile("(Cluster|Partitioned)AccelerationStructure|ClusterIDNV|VkStridedDeviceAddressNV")
        vuids = {vuid for vuid in REGISTRY if subject.search(vuid)}
        self.assertGreater(len(vuids), 190)
        self.assertEqual(vuids - IMPLEMENTED - EXCEPTED, set())
        self.assertEqual(IMPLEMENTED & EXCEPTED, set())
        print(json.dumps({"implemented": sum(i.startswith("VUID") for i in IMPLEMENTED), "excepted": len(EXCEPTED)}))

    def test_every_catalogued_vuid_exists(self):
        vuids = {i for i in IMPLEMENTED | EXCEPTED if i.startswith("VUID") and not i.endswith(UNSETTLED)}
        self.assertEqual(vuids - REGISTRY.keys(), set())

    def test_every_rule_has_fired(self):
        self.assertEqual(IMPLEMENTED - FIRED.keys(), set())
        self.assertLessEqual({e["reported_as"] for e in CATALOGUE["exceptions"] if "reported_as" in e}, FIRED.keys())

    def test_the_text_of_every_fault_has_been_seen(self):
        def was_seen(fault):
            pattern = re.compile(".*".join(map(re.escape, re.split(r"\{[^}]*\}", fault.text))))
            texts = [text for key in ("id", "template_id") for text in FIRED.get(fault.rule.get(key), [])]
            return any(map(pattern.search, texts))

        self.assertEqual([fault.name for fault in catalogue.faults(CATALOGUE) if not was_seen(fault)], [])


if __name__ == "__main__":
    unittest.main()
