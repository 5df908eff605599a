"""The chapter cites what a study used, and nothing else."""

import re

import docx
import pytest

from tests.helpers import SMALL, study

pytestmark = pytest.mark.documents


def chapter(config):
    return "\n".join(each.text for each in docx.Document(study(config).folder / "report.docx").paragraphs)


def cited_after(words, text):
    number = re.search(rf"{words} ?\[(\d+)", text)[1]
    return re.search(rf"^\[{number}\]\t(.*)", text, re.MULTILINE)[1]


@pytest.mark.parametrize(
    ("language", "inertia", "importance"), [("en", "search", "shuffled"), ("zh", "后者", "置换法")]
)
def test_data_and_methods_lead_to_their_sources(language, inertia, importance):
    falling = {"name": "pso", "label": "falling", "inertia": [0.9, 0.4]}
    text = chapter(SMALL | {"dataset": "iris", "algorithms": ["pso", falling], "language": language})
    assert cited_after("(?:data set|所用数据|iris)", text).startswith("Fisher R A")
    assert cited_after(inertia, text).startswith("Shi Y")
    assert cited_after(importance, text).startswith("Breiman L")
    assert "Hyndman" not in text
