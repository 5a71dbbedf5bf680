"""Run a module in the checkout's own virtual environment, making or updating that first.

usage: launch.py MODULE [ARGUMENT...]

Any module but superspider also gets the development tools.
"""

import os
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def run_step(command: list, advice: str) -> None:
    done = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, cwd=ROOT
    )
    if done.returncode:
        print(done.stdout + done.stderr + advice, file=sys.stderr)
        sys.exit(3)


def install(requirements: str) -> None:
    """The stamp is written last, so that an interrupted install is tried again."""
    stamp = VENV / f"{requirements}.installed"
    files = dict.fromkeys(["pyproject.toml", "requirements.txt", requirements])
    wanted = "\n".join([str(ROOT), *((ROOT / name).read_text(encoding="utf-8") for name in files)])
    if PYTHON.exists() and stamp.exists() and stamp.read_text(encoding="utf-8") == wanted:
        return
    print(f"Installing {requirements} into {VENV}. This happens once.", file=sys.stderr)
    if not (PYTHON.exists() and any(PYTHON.parent.glob("pip*"))):
        advice = "Cannot make a virtual environment. On Debian or Ubuntu, install python3-venv."
        run_step([sys.executable, "-m", "venv", "--clear", VENV], advice)
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    run_step([*pip, "-r", requirements, "-e", "."], "The install failed. Check the network.")
    stamp.write_text(wanted, encoding="utf-8")


def main(module: str, *arguments: str) -> None:
    is_product = module == "superspider"
    install("requirements.txt" if is_product else "requirements-dev.txt")
    # -P: a file in the user's folder must not stand in for one of our modules.
    command = [str(PYTHON), *["-P"] * is_product, "-m", module, *arguments]
    os.environ.pop("SKL_MODULE", None)
    if os.name != "nt":
        os.execv(PYTHON, command)
    signal.signal(signal.SIGINT, lambda *_: None)  # The child handles Ctrl-C.
    sys.exit(subprocess.call(command))


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
