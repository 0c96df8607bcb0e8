import shlex
from html.parser import HTMLParser

import pytest

from shatterproof.certification.certify import certify
from shatterproof.notebook import notebook_html
from shatterproof.report.html import MAX_WRONG_ROWS, write_report
from shatterproof.results import Candidate, Certificate

MARKUP = "<script>alert(1)</script> [bold] $x$ =1+1 {{ 7*7 }} \"'&amp;"


class Page(HTMLParser):
    """The tags and text of a page, as a parser sees them."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.text, self.marks = [], "", []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        assert all(value.startswith("data:") for name, value in attributes if name in ("href", "src"))
        if tag == "mark":
            self.marks.append(len(self.text))

    def handle_data(self, data):
        self.text += data


class Echo:
    def fit(self, prompts, chains):
        return self

    def predict(self, prompts):
        return prompts

    def describe(self):
        return f"copy the prompt {MARKUP}"


def holdout(errors, bound):
    rung = Candidate(
        method="holdout", delta=0.05, trained_on=0, tested_on=900, errors=errors, error_at_most=bound
    )
    return Certificate(
        error_at_most=bound,
        delta=0.05,
        method="holdout",
        unit="row",
        wrong_means="unless it is right",
        assumes="the rows are independent",
        candidates=(rung,),
    )


@pytest.fixture
def report(tmp_path):
    def write(result, title="a title", command=("learn", "a.txt"), **more):
        write_report(tmp_path / "report.html", result, title=title, command=command, **more)
        return Page((tmp_path / "report.html").read_text(encoding="utf-8"))

    return write


@pytest.fixture(scope="module")
def result():
    prompts = [str(number) for number in range(300)]
    return certify(Echo(), prompts, ["?", *prompts[1:]], seed=5)


def test_report_has_the_claim_the_rungs_the_rule_and_the_command(report, result):
    page = report(result, command=["learn", "my file.txt", "--seed", 5], wrong=[(1, "0", "?", "0")])
    assert str(result.certificate) in page.text
    assert result.model.describe() in page.text
    assert "shatterproof learn 'my file.txt' --seed 5" in page.text
    assert page.tags.count("tr") == (1 + len(result.certificate.candidates)) + (1 + 1)
    assert "Did not learn" not in page.text


def test_users_text_stays_text(report, result):
    page = report(
        result,
        title=MARKUP,
        command=["learn", MARKUP],
        wrong=[(MARKUP, MARKUP, MARKUP, MARKUP + "\x1b\ud800")],
        notes=[MARKUP],
        slices={MARKUP: holdout(0, 0.01)},
    )
    assert "script" not in page.tags
    assert page.text.count(MARKUP) == 9  # the title twice, the rule, a note, a slice and four cells
    assert shlex.quote(MARKUP) in page.text
    assert r"\x1b\ud800" in page.text


def test_a_bare_certificate_is_rounded_up(report):
    text = report(holdout(3, 0.012301)).text
    assert "Error at most 0.0124" in text
    assert "3, not listed here" in text
    assert "Error at most 1 (vacuous)" in report(holdout(900, 1.0)).text


def test_a_failure_to_learn_is_said(report):
    failed = certify(Echo(), [str(number) for number in range(60)], ["?"] * 60, seed=1)
    assert f"Did not learn: {failed.why_not_learned}" in report(failed).text


def test_long_rows_are_cut_round_the_first_difference(report):
    rows = ((line, "p" * 10**4, "a" * 10**4 + "X" + "b" * 10**4, "a" * 10**4 + "Y") for line in range(800))
    page = report(holdout(800, 0.95), wrong=rows)
    assert [page.text[place] for place in page.marks] == ["X", "Y"] * MAX_WRONG_ROWS
    assert f"The first {MAX_WRONG_ROWS} of 800" in page.text
    assert len(page.text) < 1000 * MAX_WRONG_ROWS


def test_empty_columns_and_needless_marks_are_left_out(report):
    labels = report(holdout(1, 0.01), wrong=[(4, "", "cat", "dog")])
    assert (labels.tags.count("th"), labels.marks) == (6 + 3, [])
    assert "cat" in labels.text
    assert report(holdout(1, 0.01), wrong=[(4, "", "", "")]).tags.count("th") == 6 + 1


def test_notebook_html_escapes_and_leaves_missing_cells_empty():
    html = notebook_html(MARKUP, [{"a": MARKUP}, {"b_c": 2}], MARKUP)
    assert "script" not in Page(html).tags
    assert Page(html).text.count(MARKUP) == 3
    assert "<th>a</th><th>b c</th>" in html
    assert "<td></td><td>2</td>" in html
