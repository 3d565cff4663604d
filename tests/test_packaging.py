"""What goes into the wheel."""

from configparser import ConfigParser

from tests.helpers import ROOT


def test_setup_lists_every_package():
    """An editable install finds a package that is not listed, and a wheel does not."""
    setup = ConfigParser()
    setup.read(ROOT / "setup.cfg")
    found = {".".join(each.parent.relative_to(ROOT).parts) for each in ROOT.glob("bidaf_plugin/**/__init__.py")}
    assert set(setup["options"]["packages"].split()) == found | {"bidaf_plugin.experiments", "bidaf_plugin.fixtures"}
