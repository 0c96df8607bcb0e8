import csv
import gzip
import io
import json
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import shatterproof as sp

PROMPTS, CHAINS = ["0011+1=", "é+2=", "7=", "1+1="], ["0100", "a=b", " 7", "10"]
TEXT = "".join(f"{prompt}{chain}\n" for prompt, chain in zip(PROMPTS, CHAINS, strict=True))
BLOCKS = "Input:\n1+2\nTarget:\nA->3\n3\nInput:\n5+5\nTarget:\nA->0\n10\n"


def delimited(header, separator=","):
    page = io.StringIO()
    csv.writer(page, delimiter=separator).writerows([header, *zip(PROMPTS, CHAINS, strict=True)])
    return page.getvalue()


def json_lines(prompt, chain):
    return "".join(json.dumps({prompt: p, chain: c}) + "\n" for p, c in zip(PROMPTS, CHAINS, strict=True))


@pytest.fixture
def read(tmp_path):
    def write_and_read(contents, **options):
        path = tmp_path / "my [traces] *.txt"
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return sp.read_traces(path, **options)

    return write_and_read


LAYOUTS = {
    "text": TEXT,
    "jsonl": json_lines("prompt", "chain"),
    "completion": json_lines("Prompt", "COMPLETION"),
    "question": json_lines("question", "answer"),
    "csv": delimited(["Input", "Output"]),
    "semicolons": delimited(["prompt", "chain"], ";"),
    "tsv": delimited(["prompt", "chain"], "\t"),
    "title": "My traces\n\n" + delimited(["prompt", "chain"]),
}
SAVED_AS = {
    "plain": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "crlf": lambda text: text.replace("\r\n", "\n").replace("\n", "\r\n").encode(),
    "blank rows": lambda text: ("\n" + text.replace("\n", "\n\n")).encode(),
    "no last line end": lambda text: text.rstrip("\r\n").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_traces_however_it_is_saved(read, layout, saved_as):
    traces = read(SAVED_AS[saved_as](LAYOUTS[layout]))
    assert (traces.prompts, traces.chains) == (PROMPTS, CHAINS)


@pytest.mark.parametrize(
    ("text", "prompt", "chain"),
    [
        ("a=1||b=2||c", "a=1||", "b=2||c"),
        ("IN: a=b OUT: c", "IN: a=b OUT:", " c"),
        ("in: a=b out: c", "in: a=b out:", " c"),
        ("a=b\tc=d", "a=b\t", "c=d"),
        ("a=b \t\t", "a=", "b"),
    ],
)
def test_the_first_separator_that_records_have_ends_the_prompt(read, text, prompt, chain):
    traces = read(f"{text}\n" * 3)
    assert (traces.prompts[0], traces.chains[0]) == (prompt, chain)


@given(st.lists(st.text("ab-> ", max_size=6).map("{}->x".format) | st.sampled_from(["", "  "]), min_size=1))
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_text_is_split_as_partition_splits_it(read, lines):
    lines = ["first->", *lines]
    traces = read("\n".join(lines), sep="->")
    expected = [(number, *line.partition("->")) for number, line in enumerate(lines, start=1) if line.strip()]
    assert list(zip(traces.lines, traces.prompts, traces.chains, strict=True)) == [
        (number, before + sep, after) for number, before, sep, after in expected
    ]


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        (BLOCKS, [1, 6]),
        (BLOCKS.replace("\nInput", "\n\n \nInput"), [1, 8]),
        ("Sums\n" + BLOCKS.rstrip(), [2, 7]),
    ],
)
def test_records_of_several_lines(read, text, lines):
    traces = read(text)
    assert traces.prompts == ["Input:\n1+2\nTarget:\n", "Input:\n5+5\nTarget:\n"]
    assert (traces.chains, traces.lines.tolist()) == (["A->3\n3", "A->0\n10"], lines)


def test_options_name_what_cannot_be_found(read):
    assert read(json_lines("x", "y"), prompt_field="X", chain_field="y").chains == CHAINS
    assert read(delimited(["x", "y"]), prompt_field="x", chain_field="y").chains == CHAINS
    assert read(TEXT.encode("cp1252"), encoding="windows-1252").prompts == PROMPTS
    assert read("Sums\n" + TEXT, skip=1).lines.tolist() == [2, 3, 4, 5]


def test_padding_is_not_part_of_a_record(read):
    padded = read(BLOCKS.replace("\n", " \n"))
    assert (padded.prompts, padded.chains) == (read(BLOCKS).prompts, read(BLOCKS).chains)
    assert "less the spaces" in padded.layout
    assert read("prompt, chain\n1=, 1\n").chains == ["1"]
    assert read("prompt,chain\n1=, 1\n").chains == [" 1"]


def test_an_empty_cell_is_an_empty_prompt(read):
    assert read("prompt,chain\n,01\n1,10\n").prompts == ["", "1"]


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ("", "line 1: the file is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0", "line 1: byte 0x89 .* binary"),
        (b"1=1\n2=\0\n", "line 2: a NUL byte"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n", "git lfs pull"),
        ("1=1\n\n2=2\nthree\n4=4\n", "line 4: the record 'three' has no separator '='"),
        ("a||1=1\nb||2=2\nc=3\n", r"line 3: .* no separator '\|\|'"),
        ("Sums\n1=1\n2=2\n", "line 1: .* title, pass --skip 1"),
        ("one\ntwo\n", "line 1: .* no separator"),
        (BLOCKS + "Input:\n1+1\n", "line 11: this 'Input:' has no 'Target:'"),
        (BLOCKS.replace("Input:\n5", "5"), "line 7: .*'Target:' has no 'Input:'"),
        (json_lines("x", "y"), "Name one of 'x', 'y' with --prompt-field"),
        (json_lines("prompt", "y"), "--chain-field"),
        (json_lines("prompt", "chain") + '{"prompt": "1="}\n', "line 5: the record has no 'chain'"),
        (json_lines("prompt", "chain") + '{"chain": "1"}\n', "line 5: the record has no 'prompt'"),
        (json_lines("prompt", "chain") + '{"prompt": \n', "line 5"),
        (gzip.compress(TEXT.encode())[:-9], "cannot be read"),
        ("1=1\n2=" + "2" * 10**7, "line 2: .* past the limit"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_bad_files_are_refused_with_the_place_and_the_cause(read, contents, message):
    with pytest.raises(sp.InputError, match=r"my \[traces\].*" + message):
        read(contents)


PIECES = [
    "Input:",
    "Target:",
    "\n",
    "\r",
    "=",
    "||",
    "\t",
    ",",
    '"',
    "{",
    "}",
    ":",
    "prompt",
    "chain",
    "1",
    " ",
    "😀",
]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join) | st.binary(max_size=30))
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=300)
def test_any_file_is_read_or_refused(read, contents):
    with suppress(sp.InputError):
        traces = read(contents)
        assert len(traces.prompts) == len(traces.chains) == len(traces.lines) > 0


@pytest.mark.parametrize(
    ("name", "records", "prompt"),
    [
        ("add_7digit_reversed.txt", 10_000, "$492747+931242="),
        ("add_3digit_simple_scratchpad.txt", 5000, "Input:\n859+440\nTarget:\n"),
        ("add_3digit_detailed_scratchpad.txt", 2000, "Input:\n678+532\nTarget:\n"),
        ("mult_4x4_cot_valid.txt", 1000, "5 6 3 2 * 7 4 3 4||"),
        ("scan_simple_train_p8.txt", 1672, "IN: run opposite left after walk right OUT:"),
    ],
)
def test_published_files(published, name, records, prompt):
    traces = sp.read_traces(published(f"traces/{name}"))
    assert len(traces) == records
    assert prompt in traces.prompts
