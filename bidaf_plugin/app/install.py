"""Finishes an environment: adds AllenNLP past its outdated pins, and quiets what it says at start-up.

`make install` runs this with the environment's own Python. It changes no file of any other package.
"""

import subprocess
import sys
import sysconfig
from importlib.metadata import requires
from pathlib import Path

# These are raised before any plugin loads, so only a .pth file, which Python runs at start-up, comes early enough.
_UNACTIONABLE_WARNINGS = (
    r"`torch\.cuda\.amp\.",
    r"`torch\.jit\.script` is deprecated",
    r"pkg_resources is deprecated",
)


def main() -> None:
    extra = 'extra == "allennlp"'
    pins = [line.partition(";")[0].strip() for line in requires("bidaf-plugin") or [] if line.endswith(extra)]
    subprocess.run([sys.executable, "-m", "pip", "install", "--no-deps", *pins], check=True)

    # allennlp-models downloads NLTK data at every start, for a tool that we never call, unless this folder exists.
    Path(sys.prefix, "nltk_data", "tokenizers", "punkt", "PY3").mkdir(parents=True, exist_ok=True)

    filters = f"import warnings; warnings.filterwarnings('ignore', {'|'.join(_UNACTIONABLE_WARNINGS)!r})\n"
    Path(sysconfig.get_path("purelib"), "bidaf_plugin_warnings.pth").write_text(filters, encoding="ascii")


if __name__ == "__main__":
    main()
