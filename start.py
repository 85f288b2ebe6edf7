"""Set up causal_nb in .venv, then run it. Needs only Python 3.11 or newer.

python start.py [--no-browser]      open the lessons in JupyterLab
python start.py discover FILE ...   any other causal-nb command
python start.py test [OPTIONS]      run the tests
python start.py site [OPTIONS]      build the website in build/site
"""

import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
# JupyterLite's extension would break an ordinary JupyterLab, so the site is built in an environment of its own.
ENVIRONMENT = ROOT / (".venv-site" if sys.argv[1:2] == ["site"] else ".venv")
LESSONS = "causal-nb-lessons"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(extra: str) -> None:
    """Install once, and again whenever pyproject.toml changes."""
    wanted, receipt = (ROOT / "pyproject.toml").read_bytes(), ENVIRONMENT / f"installed-{extra}"
    if receipt.exists() and receipt.read_bytes() == wanted:
        return
    print(f"Installing into {ENVIRONMENT}. This takes a minute or two, once.", file=sys.stderr)
    venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    if subprocess.call([PYTHON, "-m", "pip", "install", "-q", "-e", f".[{extra}]"], cwd=ROOT, stdout=sys.stderr):
        sys.exit("The install failed; pip's message is above.")
    receipt.write_bytes(wanted)


def run(*arguments: str) -> None:
    if os.name == "posix":
        os.execv(PYTHON, [PYTHON, "-m", *arguments])
    signal.signal(signal.SIGINT, lambda *_: None)  # the command answers Ctrl+C itself
    sys.exit(subprocess.call([PYTHON, "-m", *arguments]))


def with_defaults(arguments: list[str]) -> list[str]:
    """The command is `lab` unless one is named. The lessons stay beside this file, unless this folder has a set."""
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in ("-h", "--help", "--version")):
        arguments = ["lab", *arguments]
    if arguments[0] == "lab" and not Path(LESSONS).is_dir():
        return ["lab", "--folder", str(ROOT / LESSONS), *arguments[1:]]  # a later --folder wins
    return arguments


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("causal_nb needs Python 3.11 or newer.")
    if sys.argv[1:2] == ["test"]:
        install("test")
        os.chdir(ROOT)
        run(
            "pytest",
            "--nbval",
            "--nbval-current-env",
            "--numprocesses=auto",
            "--maxprocesses=4",
            "--dist=loadscope",
            *sys.argv[2:],
        )
    elif sys.argv[1:2] == ["site"]:
        install("site")
        run("website", *sys.argv[2:])
    else:
        install("parquet")
        run("causal_nb", *with_defaults(sys.argv[1:]))
