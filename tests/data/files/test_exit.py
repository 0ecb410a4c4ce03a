import subprocess
import sys

import pytest

# Reads until one of Arrow's threads is left holding the bytes, lets that thread get as far as
# waiting for the interpreter lock, and exits.
EXIT_AT_THE_WORST_MOMENT = r"""
import os, sys
from regimes.data.files.delimited import read_delimited
from regimes.data.files.layout import Framing

os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
sys.setswitchinterval(0.5)
for attempt in range(2000):
    data = b"a,b,c\n" + b"1,2,%d\n" % attempt * 3
    alone = sys.getrefcount(data)
    read_delimited(data, "file", Framing())
    if attempt and sys.getrefcount(data) > alone:
        break
sum(range(3_000_000))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs to run on one core")
def test_exit_straight_after_a_read_is_clean():
    command = [sys.executable, "-c", EXIT_AT_THE_WORST_MOMENT]
    result = subprocess.run(command, capture_output=True, check=False)
    assert (result.returncode, result.stderr) == (0, b"")
