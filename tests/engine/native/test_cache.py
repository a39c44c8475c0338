import os
import subprocess
import sys

import pytest

PROGRAM = "from tonemeter.engine import corpus as c; print(c.keys_of(1, c.hashes_of(['a'])))"


@pytest.mark.parametrize("damaged", ["*.nbi", "*.nbc"])
def test_a_cut_file_is_a_miss_and_is_written_again(tmp_path, damaged):
    def answer():
        own_cache = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        return subprocess.check_output([sys.executable, "-c", PROGRAM], env=own_cache)

    first = answer()
    [path] = tmp_path.rglob(damaged)
    path.write_bytes(path.read_bytes()[:20])
    assert answer() == first
    assert path.stat().st_size > 20
