"""Real materials, from the folder that WEFT_CORPUS names."""
import json
import os
import unittest
from pathlib import Path

from command_case import CommandTest

CORPUS = Path(os.environ["WEFT_CORPUS"])
HELMET = CORPUS / "models/FlightHelmet/FlightHelmet.gltf"
BENCHMARK = json.loads((Path(__file__).resolve().parents[2] / "bench/results.json").read_text())
# In dB. A processor with no fused multiply-add trains differently.
SLACK = 0.2


@unittest.skipUnless(CORPUS.is_dir(), "there is no corpus beside the checkout")
class CorpusTest(CommandTest):
    def compress(self, source, *options):
        # Other tests use the other cores, and threads that wait for each other spin.
        return self.report("compress", source, "-o", source.stem, "--device", "cpu", "--threads", 1, *options)["materials"]


class Materials(CorpusTest):
    def test_each_is_near_its_benchmark_figure(self):
        # The fast effort costs a quarter of the default.
        for name, figures in BENCHMARK["quality:5:fast"].items():
            with self.subTest(name):
                [made] = self.compress(CORPUS / "materials" / name, "--bpp", 5, "--effort", "fast")
                self.assertLessEqual(made["bpp"], 5)
                # The benchmark's `psnr` is a separate scorer's, which leaves some channels out.
                self.assertAlmostEqual(made["psnr"], figures["mip_psnr"][0], delta=SLACK)
                for mip, (found, figure) in enumerate(zip(made["mip_psnr"], figures["mip_psnr"], strict=True)):
                    self.assertGreater(found, figure - 3 * SLACK, f"mip {mip}")


class Uses(CorpusTest):
    def test_a_cut_out_keeps_its_quality_its_edge_and_its_mips(self):
        [leaves] = self.compress(CORPUS / "materials/LeafSet021", "--bpp", 5, "--alpha-cutoff", 0.5)
        self.assertLessEqual(leaves["bpp"], 5)
        self.assertGreater(leaves["psnr"], 47.5)
        self.assertLess(max(m.get("flipped_share", 0) for m in leaves["maps"]), 0.002)
        self.assertGreater(min(leaves["mip_psnr"][1:3]), leaves["psnr"] - 1)
        self.assertGreater(min(leaves["mip_psnr"][3:5]), leaves["psnr"] - 8)

    def test_a_model_gets_one_file_for_each_set_of_textures(self):
        marks = {"HoseMat": 39.11, "GlassPlasticMat": 41.0, "MetalPartsMat": 36.28, "LeatherPartsMat": 38.63, "LensesMat": 45.35}
        # They are atlases, though their sampler leaves glTF's default, which repeats.
        materials = self.compress(HELMET, "--effort", "fast", "--wrap", "clamp")
        self.assertEqual([made["name"] for made in materials], list(marks))
        for made in materials:
            self.assertGreater(made["psnr"], marks[made["name"]] - SLACK, made["name"])

    def test_one_shader_serves_every_material_of_a_model(self):
        self.compress(HELMET, "--shape", "cell-xs-f3c1", "--epochs", 1)
        reports = [self.report("codegen", file, "--target", "glsl", "-o", file.stem) for file in self.root.glob("FlightHelmet/*.weft")]
        self.assertGreater(len({str(report["channels"]) for report in reports}), 3)
        self.assertEqual(len({(self.root / report["files"][1]).read_text() for report in reports}), 1)
