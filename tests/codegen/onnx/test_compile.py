"""`weft compile`, on models made with ONNX's Python library. NumPy gives the expected results."""
import math
import os
import subprocess
import unittest

from command_case import CommandTest

try:
    import numpy as np
    import onnx
    from onnx import helper, numpy_helper
except ImportError:
    raise unittest.SkipTest("python3-onnx is not installed")

node = helper.make_node
random = np.random.default_rng(1)

MAIN = """#include <cstdio>
#include "net.hpp"
int main() {
  float in[net_INPUTS], out[net_OUTPUTS];
  while (std::fread(in, sizeof in, 1, stdin) == 1) {
    net_evaluate(in, out);
    std::fwrite(out, sizeof out, 1, stdout);
  }
}"""


def floats(*shape):
    return random.standard_normal(shape).astype(np.float32)


def model(nodes, inputs, tensors=None, outputs=("y",), opset=17):
    graph = helper.make_graph(
        nodes, "graph", [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape) for name, shape in inputs.items()],
        [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in outputs],
        [numpy_helper.from_array(np.asarray(value), name) for name, value in (tensors or {}).items()])
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)])


def layer(x="x", y="y", name="fc"):
    return model([node("Gemm", [x, "w"], [y], name)], {x: ["batch", 3]}, {"w": floats(3, 2)}, [y])


class Compile(CommandTest):
    def compile(self, network, *options, status=0, target="cpp"):
        data = network if isinstance(network, bytes) else network.SerializeToString()
        (self.root / "net.onnx").write_bytes(data)
        return self.report("compile", "net.onnx", "--target", target, "-o", "out", *options, status=status)

    def refusal(self, network, *options):
        error = self.compile(network, *options, status=1)["error"]
        self.assertTrue(error.startswith("net.onnx: "), error)
        self.assertFalse((self.root / "out").exists())
        return error

    def evaluate(self, rows):
        (self.root / "main.cpp").write_text(MAIN)
        subprocess.run(["c++", "-std=c++17", "-Iout", "main.cpp", "-o", "main"], cwd=self.root, check=True)
        output = subprocess.run([self.root / "main"], input=rows.tobytes(), capture_output=True, check=True).stdout
        return np.frombuffer(output, np.float32).reshape(len(rows), -1)

    def test_what_the_dynamo_exporter_writes(self):
        w, scale, x, extra = floats(24, 8), floats(8), floats(5, 3, 8), floats(5, 2)
        branch = {key: helper.make_graph([node(op, inputs, [key])], key, [], [onnx.ValueInfoProto(name=key)])
                  for key, op, inputs in (("then_branch", "Squeeze", ["mean", "last"]), ("else_branch", "Neg", ["mean"]))}
        network = model([
            node("Shape", ["x"], ["batch"], start=0, end=1),
            node("Constant", [], ["three"], value_int=3),
            node("Mul", ["batch", "three"], ["rows"]),
            node("Concat", ["rows", "last"], ["flat_shape"], axis=0),
            node("RMSNormalization", ["x", "scale"], ["normal"]),
            node("Reshape", ["normal", "flat_shape"], ["flat"], allowzero=1),
            node("Gemm", ["flat", "w"], ["product"], transB=1),
            node("Constant", [], ["rest"], value_ints=[3, 24]),
            node("Concat", ["batch", "rest"], ["shape"], axis=0),
            node("Reshape", ["product", "shape"], ["qkv"]),
            node("SplitToSequence", ["qkv", "eight"], ["parts"], axis=-1),
            *(node("SequenceAt", ["parts", f"at{i}"], [name]) for i, name in enumerate("qkv")),
            node("Attention", list("qkv"), ["attended"], q_num_heads=2, kv_num_heads=2, is_causal=1),
            node("Gelu", ["attended"], ["exact"]),
            node("GroupNormalization", ["exact", "thirds", "thirds"], ["y"], num_groups=1),
            node("Gelu", ["extra"], ["rough"], approximate="tanh"),
            node("Mish", ["rough"], ["mish"]),
            node("ReduceMean", ["mish", "last"], ["mean"]),
            node("If", ["yes"], ["z"], **branch),
        ], {"x": ["s0", 3, 8], "extra": ["s1", 2]},
            {"w": w, "scale": scale, "last": [-1], "eight": 8, "at0": 0, "at1": 1, "at2": -1, "yes": True,
             "thirds": np.float32([1, 2, 3])}, ["y", "z"], opset=23)
        network.ir_version = 10
        onnx.save(network, str(self.root / "saved.onnx"), save_as_external_data=True, location="net.onnx.data", size_threshold=40)
        report = self.compile(onnx.load(self.root / "saved.onnx", load_external_data=False))
        self.assertEqual((report["function"], report["kernels"]), (True, 1))
        self.assertEqual(report["inputs"], [{"name": "x", "shape": ["N", 3, 8], "offset": 0, "width": 24},
                                            {"name": "extra", "shape": ["N", 2], "offset": 24, "width": 2}])

        qkv = x / np.sqrt((x * x).mean(-1, keepdims=True) + 1e-5) * scale @ w.T
        q, k, v = qkv.reshape(5, 3, 3, 2, 4).transpose(2, 0, 3, 1, 4)
        scores = np.tril(np.exp(q.astype(float) @ k.swapaxes(2, 3) / 2))
        attended = (scores / scores.sum(-1, keepdims=True) @ v).swapaxes(1, 2).reshape(5, 24)
        y = attended * (1 + np.vectorize(math.erf)(attended / math.sqrt(2))) / 2
        y = ((y - y.mean(1, keepdims=True)) / np.sqrt(y.var(1, keepdims=True) + 1e-5) + 1) * np.repeat([1, 2, 3], 8)
        rough = extra * (1 + np.tanh(math.sqrt(2 / math.pi) * (extra + 0.044715 * extra ** 3))) / 2
        z = (rough * np.tanh(np.log1p(np.exp(rough)))).mean(1, keepdims=True)
        np.testing.assert_allclose(self.evaluate(np.hstack([x.reshape(5, -1), extra])), np.hstack([y, z]), atol=1e-4)

        (self.root / "net.onnx.data").write_bytes(b"short")
        error = self.report("compile", "net.onnx", "--target", "cpp", "-o", "out", status=1)["error"]
        self.assertRegex(error, r'the node that makes "product" \(Gemm\): tensor "w": net.onnx.data: it is cut short')

    def test_functions_keep_their_digits_near_zero_and_far_from_it(self):
        functions = {"Sinh": np.sinh, "Asinh": np.arcsinh, "Atanh": np.arctanh, "Acos": np.arccos, "Acosh": np.arccosh,
                     "Softplus": lambda x: np.logaddexp(0, x), "Elu": lambda x: np.where(x < 0, np.expm1(x), x)}
        self.compile(model([node(op, ["x"], [op]) for op in functions], {"x": ["batch", 1]}, outputs=functions))
        x = np.float32([[1e-7], [-1e-6], [0.999999], [-30], [1e30]])
        with np.errstate(all="ignore"):
            expected = np.hstack([function(x.astype(float)) for function in functions.values()])
        np.testing.assert_allclose(self.evaluate(x), expected, rtol=2e-5)

    def test_open_sizes_need_dim_and_the_split_is_shown(self):
        network = model([node("Conv", ["x", "w"], ["h"]), node("Conv", ["h", "w"], ["y"])],
                        {"x": [None, 2, "height", None]}, {"w": floats(2, 2, 3, 3)})
        self.assertIn('give sizes for "height", "x:3" with --dim', self.refusal(network))
        self.assertIn('named "heigth"', self.refusal(network, "--dim", "heigth=8"))
        self.assertIn("is not NAME=SIZE", self.compile(network, "--dim", "height", status=2)["error"])
        report = self.compile(network, "--dim", "height=8", "--dim", "x:3=6", "--dump-graph")
        self.assertEqual((report["function"], report["kernels"]), (False, 2))
        self.assertEqual(report["outputs"], [{"name": "y", "shape": ["N", 2, 4, 2]}])
        self.assertRegex(report["graph"], r"(?s)convolve.*kernel 0\n  for each of 24\*N rows.*kernel 1\n  for each of 8\*N rows")

    def test_errors_name_the_node(self):
        x = {"x": ["batch", 3]}
        for cause, network in (
                ("not supported", model([node("LSTM", ["x"], ["y"], "culprit")], x)),
                ("not supported", model([node("Relu", ["x"], ["y"], "culprit", domain="com.example")], x)),
                ("[N, 3] and [4, 2]", model([node("MatMul", ["x", "w"], ["y"], "culprit")], x, {"w": floats(4, 2)})),
                ('needs "y"', model([node("Relu", ["y"], ["y"], "culprit")], x)),
                ("input 1 is missing", model([node("Add", ["x"], ["y"], "culprit")], x)),
                ("must not depend on the network's inputs", model([node("Reshape", ["x", "x"], ["y"], "culprit")], x)),
                ("depends on the batch", model([node("Gather", ["x", "i"], ["y"], "culprit")], x, {"i": 0})),
                ("limit", model([node("Tile", ["x", "n"], ["y"], "culprit")], x, {"n": [1, 1 << 40]})),
                ("limit", model([node("Pad", ["x", "n"], ["y"], "culprit")], x, {"n": [0, 0, 0, 1 << 27]}))):
            with self.subTest(cause):
                error = self.refusal(network)
                self.assertIn('node "culprit"', error)
                self.assertIn(cause, error)

    def test_weights_must_be_whole_and_within_the_limit(self):
        for sizes, cause in (([3, 3], "it has 24 bytes, and its shape needs 36"), ([1 << 40, 1 << 40], "limit of 8388608 weights")):
            network = layer()
            network.graph.initializer[0].dims[:] = sizes
            self.assertRegex(self.refusal(network), f'node "fc" .Gemm.: tensor "w": .*{cause}')

    def test_external_data_stays_in_the_models_folder(self):
        for location in ("../net.data", "a\\..\\..\\net.data", str(self.root / "net.data")):
            network = layer()
            onnx.external_data_helper.set_external_data(network.graph.initializer[0], location)
            self.assertIn("not in the model's folder", self.refusal(network))

    def test_damaged_files_are_refused(self):
        data = layer().SerializeToString()
        for length in range(0, len(data), 11):
            with self.subTest(length):
                self.assertIn("is not an ONNX file", self.refusal(data[:length]))
        self.assertIn("limit of 2097152 fields", self.refusal(data + b"\x72\x00" * (1 << 21)))

    def test_names_from_the_file_stay_out_of_code_and_terminals(self):
        name = 'marker */ "\n#error \x1b[2J\\'
        for target in ("cuda", "hip", "glsl", "hlsl", "metal", "wgsl", "cpp"):
            report = self.compile(layer(name, name + "y", name), target=target)
            self.assertEqual(report["inputs"][0]["name"], name)
            for file in report["files"]:
                text = (self.root / file).read_text()
                self.assertNotIn("\x1b" if file.endswith(".json") else "marker", text)
        self.assertNotIn("\x1b", self.weft("compile", "net.onnx", "--target", "cpp", "-o", "out", "--dump-graph").stdout)
        self.assertNotIn("\x1b", self.compile(model([node(name, [], [], name)], {}), status=1)["error"])

    def test_it_replaces_only_its_own_files(self):
        for _ in range(2):
            files = self.compile(layer(), "--name", "brdf", "--weights", "buffer", "--precision", "f16", target="glsl")["files"]
        self.assertEqual(sorted(map(os.path.basename, files)), ["brdf.comp", "brdf.glsl", "brdf.json", "brdf.weights"])
        (self.root / "out/other.weights").write_text("a checkpoint")
        self.assertIn("--replace", self.compile(layer(), "--name", "other", "--weights", "buffer", status=1)["error"])
        self.assertEqual((self.root / "out/other.weights").read_text(), "a checkpoint")
        (self.root / "out/net.cpp").write_text("// mine\n")
        self.assertIn("--replace", self.compile(layer(), status=1)["error"])
        self.assertNotIn("net.hpp", self.names("out"))
        self.compile(layer(), "--replace")
        self.compile(layer(), "--name", "not a name", status=2)
