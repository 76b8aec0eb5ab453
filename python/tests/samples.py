"""Easy pictures from the repository, and their true text."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SAMPLES = ROOT / "assets/samples"
WORD, WORD_TEXT = SAMPLES / "word.png", "COMPANY"
LINE, LINE_TEXT = SAMPLES / "line.png", "(510) Aged Fiddlers."
SHOP, SHOP_LINE = SAMPLES / "pages/shop.jpg", "Baked here every day"
