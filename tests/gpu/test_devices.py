"""`weft devices`, with a mock of NVIDIA's libraries and none of AMD's: test_devices.py MOCK."""
import json
import os
import subprocess
import sys
import unittest

MOCK = sys.argv.pop()


def devices(*options):
    libraries = {"WEFT_CUDA_LIBRARY": MOCK, "WEFT_NVRTC_LIBRARY": MOCK, "WEFT_HIP_LIBRARY": MOCK + ".absent"}
    return subprocess.run([os.environ["WEFT"], "devices", *options], env={**os.environ, **libraries},
                          capture_output=True, text=True, check=True).stdout


class Devices(unittest.TestCase):
    def test_lists_each_card_and_says_why_there_is_none(self):
        lines = devices().splitlines()
        self.assertEqual(lines[2], "cuda:1  Mock 1, sm_120, 41 multiprocessors, 8.0 GiB, NVRTC 13.0")
        self.assertRegex(lines[3], "^hip     not available: .*absent.*WEFT_HIP_LIBRARY$")

    def test_json(self):
        report = json.loads(devices("--json"))
        self.assertEqual(report["cuda"]["devices"][0], {
            "id": "cuda:0", "name": "Mock 0", "architecture": "sm_89", "wave_size": 32, "matrix_unit": "sm80",
            "multiprocessors": 40, "memory_bytes": 8 << 30})
        self.assertEqual((report["cuda"]["available"], report["cuda"]["problem"]), (True, None))
        self.assertEqual((report["hip"]["available"], report["hip"]["devices"]), (False, []))


unittest.main()
