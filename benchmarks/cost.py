"""What a whole command costs, imports and helpers included.

A child's peak memory is at least its parent's, so the command is started by this file as a
script. It must import nothing large.
"""

import json
import os
import subprocess
import sys
import time
from resource import struct_rusage


def measure(command: list[str], status: int = 0) -> dict[str, float]:
    """Raises unless the command ends with `status`."""
    ended, cost = json.loads(subprocess.check_output([sys.executable, "-I", __file__, *command]))
    if ended != status:
        raise RuntimeError(f"failed: {' '.join(command)}")
    return dict(cost)


def peak_megabytes(usage: struct_rusage) -> float:
    return usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def _run(command: list[str]) -> tuple[int, dict[str, float]]:
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, ended, usage = os.wait4(process.pid, 0)
    return os.waitstatus_to_exitcode(ended), {
        "cpu_seconds": usage.ru_utime + usage.ru_stime,
        "wall_seconds": time.perf_counter() - start,
        "peak_megabytes": peak_megabytes(usage),
    }


if __name__ == "__main__":
    print(json.dumps(_run(sys.argv[1:])))
