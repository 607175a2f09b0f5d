"""On a real material, the BCn sets are as good as the published encoders', and compare agrees with the scorer."""
import json
import os
import re
import subprocess
import sys
import unittest
from pathlib import Path

from command_case import CommandTest

SHARED = Path(os.environ["WEFT_CORPUS"]).parent
MATERIAL = SHARED / "corpus/materials/Bricks075B"


class Baselines(CommandTest):
    def test_the_sets_and_the_score(self):
        self.weft("compress", MATERIAL, "-o", "a.weft", "--epochs", 2)
        rows = {row["codec"]: row for row in self.report("compare", MATERIAL, "a.weft")["rows"]}
        published = re.search(rf"{MATERIAL.name} \| 24, ([\d.]+) \| 12, ([\d.]+)", (SHARED / "baselines.md").read_text())
        self.assertGreater(rows["bc7"]["psnr"], float(published[1]) - 0.5)
        self.assertGreater(rows["bc1"]["psnr"], float(published[2]) - 0.3)
        self.weft("decompress", "a.weft", "-o", "out")
        scored = subprocess.run([SHARED / "tools/score", MATERIAL, self.root / "out"], capture_output=True, check=True)
        self.assertAlmostEqual(rows["weft"]["psnr"], json.loads(scored.stdout)["psnr"], delta=0.05)


if __name__ == "__main__":
    if not MATERIAL.is_dir():
        print("Skipped: there is no corpus beside the checkout")
        sys.exit(77)
    unittest.main()
