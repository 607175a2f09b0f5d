"""On a real material, the BCn sets are as good as the published encoders', and compare agrees with the scorer."""
import json
import re
import subprocess

from test_corpus import CORPUS, CorpusTest

SHARED = CORPUS.parent
MATERIAL = CORPUS / "materials/Bricks075B"


class Baselines(CorpusTest):
    def test_the_sets_and_the_score(self):
        self.weft("compress", MATERIAL, "-o", "a.weft", "--epochs", 2)
        rows = {row["codec"]: row for row in self.report("compare", MATERIAL, "a.weft")["rows"]}
        published = re.search(rf"{MATERIAL.name} \| 24, ([\d.]+) \| 12, ([\d.]+)", (SHARED / "baselines.md").read_text())
        self.assertGreater(rows["bc7"]["psnr"], float(published[1]) - 0.5)
        self.assertGreater(rows["bc1"]["psnr"], float(published[2]) - 0.3)
        self.weft("decompress", "a.weft", "-o", "out")
        scored = subprocess.run([SHARED / "tools/score", MATERIAL, self.root / "out"], capture_output=True, check=True)
        self.assertAlmostEqual(rows["weft"]["psnr"], json.loads(scored.stdout)["psnr"], delta=0.05)
