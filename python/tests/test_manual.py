"""The manual's examples run."""

import re

import pytest

from samples import ROOT, SHOP_LINE


def test_the_manuals_examples_run(
    monkeypatch: pytest.MonkeyPatch, capsys: pytest.CaptureFixture[str]
) -> None:
    monkeypatch.chdir(ROOT)
    manual = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    exec("".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)), {})
    assert SHOP_LINE in capsys.readouterr().out
