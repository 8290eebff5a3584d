"""The Python examples of docs/python.md work. harness/tests/manual runs the manual's other examples."""

import re
import subprocess
import sys
from pathlib import Path


def test_the_python_examples(docs: Path) -> None:
    page = (docs / "python.md").read_text(encoding="utf-8")
    examples = re.findall(r"^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    assert examples
    for number, example in enumerate(examples):
        script = Path(f"test_example_{number}.py")
        script.write_text(example, encoding="utf-8")
        runner = ["-m", "pytest", "-q"] if "def test_" in example else []
        done = subprocess.run([sys.executable, *runner, script], capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "") and "skipped" not in done.stdout, example + done.stdout
