"""Run a whole process, and measure it."""

import json
import os
import subprocess
import sys
from typing import NamedTuple

# A child's peak starts at its parent's size, so a small process stands in between.
_BETWEEN = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
output = subprocess.run(sys.argv[1:], stdout=subprocess.PIPE, text=True, check=True).stdout
seconds = time.perf_counter() - start
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(json.dumps([output, seconds, peak * (1 if sys.platform == "darwin" else 1024)]))
"""


class Measured(NamedTuple):
    output: str
    seconds: float
    peak: int  # resident bytes


def measured(command, **environment):
    inherited = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    between = [sys.executable, "-S", "-c", _BETWEEN, *map(str, command)]
    return Measured(*json.loads(subprocess.check_output(between, env=inherited | environment)))
