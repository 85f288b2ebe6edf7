"""Run each lesson in a fresh kernel, and report its time and the kernel's peak memory.

    python tests/benchmarks/lessons.py            # measure them all
    python tests/benchmarks/lessons.py 04 09      # only those whose names start so
    python tests/benchmarks/lessons.py --write    # and store the new outputs, after a change to the package

After --write, run tests/exercises and read the prose beside each output that changed.
"""

import argparse
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbclient import NotebookClient

from causal_nb.views.progress import GONE

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
MOST_SECONDS, MOST_MEGABYTES = 30, 350
USAGE = """import resource
used = resource.getrusage(resource.RUSAGE_SELF)
print(used.ru_utime + used.ru_stime, used.ru_maxrss)"""


def execute(path):
    """The notebook with fresh outputs, the wall and CPU seconds with the kernel's start, and its peak megabytes."""
    notebook, started = nbformat.read(path, 4), time.perf_counter()
    kept = notebook.metadata.copy()
    notebook.cells.append(nbformat.v4.new_code_cell(USAGE))
    with TemporaryDirectory() as folder:
        options = {"store_widget_state": False, "record_timing": False, "coalesce_streams": True}
        NotebookClient(notebook, resources={"metadata": {"path": folder}}, **options).execute()
    cpu, peak = map(float, notebook.cells.pop().outputs[0].text.split())
    notebook.metadata = kept  # or it would name this machine's version of Python
    for cell in notebook.cells:
        if cell.cell_type == "code":  # a busy machine shows progress lines
            cell.outputs = [output for output in cell.outputs if output.get("data") != {"text/html": GONE}]
    return notebook, time.perf_counter() - started, cpu, peak / (2**20 if sys.platform == "darwin" else 2**10)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("starts", nargs="*", default=["0", "1"])
    parser.add_argument("--write", action="store_true")
    options, within = parser.parse_args(), True
    print(f"{'lesson':42}{'wall s':>8}{'CPU s':>8}{'peak MB':>9}{'file kB':>9}")
    for path in sorted(NOTEBOOKS.glob("*.ipynb")):
        if path.name.startswith(tuple(options.starts)):
            notebook, wall, cpu, peak = execute(path)
            if options.write:
                nbformat.write(notebook, path)
            within &= wall < MOST_SECONDS and peak < MOST_MEGABYTES
            print(f"{path.stem:42}{wall:8.1f}{cpu:8.1f}{peak:9.0f}{path.stat().st_size / 1000:9.0f}", flush=True)
    if not within:
        sys.exit(f"A lesson took more than {MOST_SECONDS} s or {MOST_MEGABYTES} MB.")


if __name__ == "__main__":
    main()
