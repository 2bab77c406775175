from pathlib import Path

from labeler.classes import RUBRIC


def test_the_guide_has_the_rubric_word_for_word():
    guide = (Path(__file__).parents[2] / "docs" / "labelling.md").read_text("utf-8")
    assert [texts for texts in RUBRIC.values() if " | ".join(texts) not in guide] == []
