import sys

import pytest

from companion_tui.base import extras


@pytest.mark.parametrize(
    ("sign", "command"),
    [
        ("scripts/environment.py", "python scripts/environment.py add local"),
        ("venv/pipx_metadata.json", 'pipx install --force ".[local,ocr]"'),
        ("venv/uv-receipt.toml", 'uv tool install --force ".[local,ocr]"'),
        ("venv/pyvenv.cfg", 'pip install ".[local]"'),
    ],
)
def test_advice_suits_the_installer_and_keeps_the_other_extras(
    sign, command, tmp_path, monkeypatch
):
    (tmp_path / sign).parent.mkdir()
    (tmp_path / sign).touch()
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "venv"))
    monkeypatch.setattr(extras, "has_extra", lambda extra: extra == "ocr")
    assert f"`{command}`" in extras.install_advice("local")
