"""Every benchmark, one after another, on Linux: python benchmarks/run.py

Each script also runs alone. Those with several parts take the names of the ones to run.
"""

import subprocess
import sys
from pathlib import Path

for name in (
    "engine",
    "reading",
    "pipeline",
    "quality",
    "risk",
    "portfolio",
    "classifiers",
    "text",
    "dashboard",
):
    print(f"\n## {name}", flush=True)
    subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")], check=True)
