"""The README's examples, run as they stand."""

import doctest
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from support import ROOT

README = (ROOT / "README.md").read_text("utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", README, re.DOTALL)


def numbers_near(text):
    return json.loads(text, parse_float=lambda number: pytest.approx(float(number), abs=1e-5))


def test_the_curl_example_answers_as_shown(server):
    [line] = re.findall(r"^curl .*", README, re.MULTILINE)
    printed = subprocess.check_output(line.replace("8000", str(server.port)), shell=True)
    assert json.loads(printed) == numbers_near(blocks("json")[0])


def test_the_python_example():
    example = doctest.DocTestParser().get_doctest(blocks("pycon")[0], {}, "README", None, 0)
    results = doctest.DocTestRunner().run(example)
    assert results.attempted
    assert not results.failed


def test_the_commands(tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    commands = re.findall(r"^tonemeter (?!serve).*", "".join(blocks("sh")), re.MULTILINE)
    assert len(commands) >= 3
    for command in commands:
        subprocess.run(
            command, shell=True, check=True, cwd=tmp_path, env=os.environ | {"PATH": path}
        )
