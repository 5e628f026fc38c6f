"""What the two experiments share when a person scores: the place, the saving, and the sheet."""

from typing import NamedTuple

import pytest

from companion_tui.archive.readers.rows import read_sheet
from companion_tui.experiments.scorer import BlindScorer


class Item(NamedTuple):
    id: str


class Scorer(BlindScorer):
    def __init__(self, saved):
        self.saved = saved
        super().__init__([Item(name) for name in "abcd"], saved)

    def blank(self, item):
        return 0

    def is_complete(self, score):
        return bool(score)

    def store(self, score, seconds):
        self.saved[self.item.id] = score
        return score


def test_it_opens_at_the_first_unscored_and_comes_round_to_those_passed_over():
    scorer = Scorer({"a": 3, "c": 1})
    assert (scorer.item.id, scorer.unscored, scorer.scored) == ("b", [1, 3], 2)
    scorer.go_to_unscored(2)
    assert scorer.item.id == "d"
    scorer.record(5)
    scorer.go_to_unscored(4)
    assert (scorer.item.id, scorer.saved) == ("b", {"a": 3, "c": 1, "d": 5})


def test_undo_goes_back_to_the_item_and_saves_its_former_score():
    scorer = Scorer({"a": 3})
    scorer.go(0)
    scorer.record(4)
    scorer.go(2)
    scorer.undo()
    assert (scorer.item.id, scorer.saved, scorer.can_undo) == ("a", {"a": 3}, False)


@pytest.mark.parametrize("above", ["", "Scores\n\n", '"An unclosed title\n'])
@pytest.mark.parametrize("separator", ",;\t|")
def test_a_sheet_is_read_whatever_stands_above_its_headings(tmp_path, above, separator):
    rows = "Item,Score,Note\n'=a,4\nITEM,SCORE,NOTE\nb,5,good".replace(",", separator)
    (path := tmp_path / "scores.csv").write_text(above + rows, "utf-8-sig")
    first = above.count("\n") + 2
    assert read_sheet(path, ("item", "score")) == [
        (first, {"item": "=a", "score": "4", "note": ""}),
        (first + 2, {"item": "b", "score": "5", "note": "good"}),
    ]
