"""Ctrl-C stops a command even where its work cannot look for one."""
import json
import os
import signal
import subprocess

from command_case import WEFT, CommandTest


class Interrupts(CommandTest):
    def interrupt_in_the_driver(self, *arguments):
        """The driver's library is a pipe that stays empty, so loading it never ends."""
        driver = self.root / "driver.so"
        os.mkfifo(driver)
        with subprocess.Popen([WEFT, *arguments, "--device", "cuda", "--json"], cwd=self.root, text=True,
                              env={**os.environ, "WEFT_CUDA_LIBRARY": str(driver)},
                              stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            with open(driver, "wb"):
                process.send_signal(signal.SIGINT)
                output, errors = process.communicate(timeout=120)
        self.assertEqual(process.returncode, 130, errors)
        self.assertIn("interrupted", str(json.loads(output)))
        driver.unlink()

    def test_compress_leaves_not_even_its_folders(self):
        self.interrupt_in_the_driver("compress", "wall", "-o", "new/folder/a.weft")
        self.assertEqual(self.names(), ["wall"])

    def test_decompress_leaves_nothing(self):
        self.weft("compress", "wall", "-o", "a.weft", "--epochs", 1)
        self.interrupt_in_the_driver("decompress", "a.weft", "-o", "maps")
        self.assertEqual(self.names(), ["a.weft", "wall"])
