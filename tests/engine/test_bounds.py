import os
import subprocess
import sys

from support import FIXTURES

WORST_CASES = """
import sys, tonemeter
units = ["a ", "q", "!?", "ΐ", "ΐΐΐΐ ", "wont ", "^^", "<", "&", "&#", "😀", "很"]
units += ["zq" * 16 + " ", "but ", "#aA", "#a1 ", "#isit", "ca n't ", ":family_man_woman_girl_boy:"]
units += ["Hi,", "Regards,\\nA\\n", "\\n>a", "a wrote:", "From:", "aaab", "a.", "\\n--\\nA"]
units += ["Fwd: ", "Fwd:\\nTo:", "--Original Message", "a\\nforwarded message:", "Hi A\\n>"]
units += ["Re: a\\n", "Caution: outside mail links\\n", "1 schrieb:\\n", "Von: a Sent:"]
texts = [unit * times for unit in units for times in (1, 2, 40, 3000)]
for model in map(tonemeter.load, sys.argv[1:]):
    asked = {"aspects": True, "targets": ["a a", "q"]} if model.gives_aspects else {}
    alone = [model.predict(text, explain=True, **asked) for text in texts]
    assert alone == model.predict_batch(texts, explain=True, **asked)
"""


def test_the_densest_texts_stay_within_the_kernels_arrays(tmp_path):
    checked = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-c", WORST_CASES, FIXTURES / "ngram-stack", "general"]
    assert subprocess.run(command, env=checked).returncode == 0
