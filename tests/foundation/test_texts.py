import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import shatterproof as sp
from shatterproof.traces import Texts


@given(st.lists(st.text(st.characters(), max_size=8), min_size=1), st.data())
def test_texts_behave_as_the_list_does(strings, data):
    texts = Texts.of(strings)
    indices = data.draw(st.lists(st.integers(0, len(strings) - 1)))
    assert list(texts) == strings
    assert list(texts.take(np.array(indices, np.int64))) == [strings[index] for index in indices]
    assert (texts[-1], texts[::2]) == (strings[-1], strings[::2])


@pytest.mark.parametrize(
    ("prompts", "chains", "message"),
    [
        ("1+1=", ["2"], "not one str"),
        (["a", 3], ["b", "c"], r"prompts\[1\] is 3"),
        (["a"], [], "1 prompts but 0"),
    ],
)
def test_unusable_traces_are_refused(prompts, chains, message):
    with pytest.raises(sp.InputError, match=message):
        sp.Traces.of(prompts, chains)
