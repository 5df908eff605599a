"""The README's first commands work outside the checkout, installed from a wheel and from a git URL."""

import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
UV = [sys.executable, "-m", "uv", "--quiet"]

with tempfile.TemporaryDirectory() as scratch:
    subprocess.run([*UV, "build", "--wheel", "--out-dir", scratch, ROOT], check=True)
    sources = {"wheel": next(Path(scratch).glob("*.whl")), "git": f"git+{ROOT.as_uri()}"}
    for name, source in sources.items():
        folder = Path(scratch, name)
        subprocess.run([*UV, "venv", "--python", sys.executable, folder / "env"], check=True)
        subprocess.run([*UV, "pip", "install", "--python", folder / "env", source], check=True)
        for arguments in (["--version"], ["init"], ["run", "configs/ipso.yaml"], ["compare"]):
            command = [folder / "env/bin/nnbench", *arguments]
            shown = subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout
        assert all(row in shown for row in ("BP (published)", "BPSO (published)", "IPSO (published)", "GSA-BP")), shown
        assert (folder / "results/comparison/figures/convergence.png").is_file()
        assert list(folder.glob("env/**/nnbench/py.typed"))
        print(f"Installed from the {name}, nnbench runs.")
