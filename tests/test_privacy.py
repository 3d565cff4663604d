"""Nothing leaves the machine, and nothing is left in the user's home."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.helpers import ROOT, write_pdf

ISOLATED = ["unshare", "--map-root-user", "--net"]
VARIABLES = ["ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY"]


def test_answering_indexing_and_serving_stay_offline_and_out_of_home(tmp_path):
    if not shutil.which("unshare") or subprocess.run([*ISOLATED, "true"], check=False).returncode:
        pytest.skip("needs Linux's network namespaces")
    (home := tmp_path / "home").mkdir()
    (docs := tmp_path / "docs").mkdir()
    (docs / "mill.md").write_text("Ida Marsh built the mill.\n\n![](http://localhost:9/a.png)")
    (docs / "long.html").write_text(f"<link rel=stylesheet href=//localhost:9/a.css><p>It rains.<!--{' ' * 10**6}-->")
    write_pdf(docs / "a.pdf", "The chapel was finished in 1410.")
    command = [*ISOLATED, sys.executable, ROOT / "tests/offline.py"]
    result = subprocess.run(command, cwd=tmp_path, env={"HOME": str(home)}, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    report = json.loads(result.stdout)
    assert report["noticed"] > 0 and (report["attempts"], report["answer"]) == (0, "Ida Marsh")
    assert not list(home.iterdir())


@pytest.mark.parametrize("own, expected", [({}, "1 1 None"), (dict.fromkeys(VARIABLES, "0"), "0 0 None")])
def test_telemetry_is_off_before_any_import_unless_the_user_chose(own, expected):
    script = f"import bidaf_plugin, os, sys; print(*map(os.getenv, {VARIABLES}), sys.modules.get('onnxruntime'))"
    environment = {key: value for key, value in os.environ.items() if key not in VARIABLES} | own
    assert subprocess.check_output([sys.executable, "-c", script], env=environment, text=True).strip() == expected
