from collections import Counter
from itertools import accumulate, combinations, product

import numpy as np
import pytest

from shatterproof.bounds.autoregressive import e2e_vc_bounds
from shatterproof.classes.automata import all_windows, from_supports, from_windows, product_class
from shatterproof.classes.constructions import (
    chain_class,
    linear_generators,
    parity_class,
    set_class,
    tree_class,
)
from shatterproof.classes.functions import generator_class
from shatterproof.classes.generators import trace
from shatterproof.classes.named import CLASS_NAMES, named_class, named_generators
from shatterproof.classes.rates import check_rate, diagonal_rate, rate_class, rate_to_set
from shatterproof.dimensions.autoregressive import atdim, e2e_vc, is_leveled_subtree, leveled_subtrees
from shatterproof.dimensions.littlestone import littlestone_dimension
from shatterproof.dimensions.natarajan import natarajan_dimension
from shatterproof.dimensions.vc import dual_vc_dimension, vc_dimension
from shatterproof.dimensions.witnesses import count_labellings
from shatterproof.errors import InputError


def numbers(text):
    return list(map(int, text.split()))


def growth(generators, last):
    return [found.value for found in e2e_vc(generators, range(1, last + 1))]


@pytest.mark.parametrize(
    ("name", "facts", "natarajan"),
    [
        ("chain:3", "8 1 2 3 3", "1 1 1 1"),
        ("chain:5", "32 1 2 5 5", "1 1 1 1"),
        ("set:1,2,4,8", "16 1 2 4 4", ""),
        ("tree:4", "16 1 2 4 1", ""),
        ("parity:3", "8 3 2 3 1", ""),
        ("linear:1", "4 2 1 2 1", "2 1 1 1"),
        ("linear:2", "14 3 2 3 2", "3 2 2 2"),
        ("linear:3", "104 4 3 6 3", "4 3 3 2"),
        ("linear:4", "1882 5 4 9 4", ""),
    ],
)
def test_known_dimensions(name, facts, natarajan):
    generators, base = named_generators(name), named_class(name)
    tree = atdim(generators)
    found = [f(base).value for f in (vc_dimension, dual_vc_dimension, littlestone_dimension)]
    assert [len(generators), *found, tree.value] == numbers(facts)
    assert tree.complete
    assert len(tree.witness) == 1 + 2**tree.value
    assert is_leveled_subtree(generators, tree.witness, tree.steps)
    for steps, value in enumerate(numbers(natarajan), start=1):
        assert natarajan_dimension(generators.cot_class(steps)).value == value
    for steps, value in enumerate(growth(generators, 8), start=1):
        known = {"vc": found[0], "littlestone": found[2], "atdim": tree.value, "generators": len(generators)}
        assert value <= min(e2e_vc_bounds(steps=steps, **known).values())


def test_the_growth_function_of_three_bit_thresholds():
    base = named_class("linear:3")
    most = [max(count_labellings(base, points) for points in combinations(range(8), m)) for m in range(1, 9)]
    assert most == numbers("2 4 8 16 30 48 72 104")


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("linear:1", "2 1 2 1 2 1 2 1 2 1 2 1 2"),
        ("linear:2", "3 2 2 2 2 2 2 2 2 2 2 1 3"),
        ("linear:3", "4 4 3 4 4 3 4 3 4 4 3 3 4"),
        ("linear:4", "5 6 5 5 5 5 5 5 5 5 5 5 6"),
        ("chain:5", "1 2 3 2 1 0"),
        ("set:1,2,4,8,shift=7", "1 2 2 3 3 3 3 4"),
        ("set:1,2,4,8,shift=6", "1 2 2 3 3 3 3 3"),
        ("set:1,2,4,8,shift=0", "1 1 1 1 1 1 1 1"),
        ("set:1,3,4", "1 2 2 3 3 3"),
        ("rate:half", "1 1 2 2 3 3 4 4 5 5"),
        ("rate:sqrt", "1 2 2 2 3 3 3 3 3 4"),
        ("rate:log", "1 2 2 3 3 3 3 4 4 4"),
        ("rate:2,3,4,5,6", "2 4 4 6 6"),
        ("rate:3,4,5,6", "3 6 6 6"),
        ("rate:2,2,3,3", "2 2 4 4"),
        ("diagonal", "1 2 2 3 3 3 3 4 4 4 4 5"),
        ("tree:3", "1 1 1 1 1 0 0 0 0"),
        ("parity:3", "3 0 3 0 3 0 3 0"),
        ("product:parity:2,chain:3,linear:1", "5 3 5 1"),
    ],
)
def test_known_growth_with_the_steps(name, values):
    last = len(numbers(values))
    assert growth(named_generators(name, last), last) == numbers(values)


@pytest.mark.parametrize(
    ("window", "counts"), [(1, "4 3 4 3"), (2, "14 8 9 7"), (3, "104 46 39 47"), (4, "1882 630 533 514")]
)
def test_distinct_end_to_end_functions(window, counts):
    classes = linear_generators(window).e2e_classes([1, 2, 3, 4])
    assert [len(np.unique(answers.matrix, axis=0)) for answers in classes] == numbers(counts)


def test_the_only_shattered_six_windows():
    assert e2e_vc(linear_generators(4), 2).witness == ("0001", "0010", "0011", "1100", "1101", "1110")


@pytest.mark.parametrize("size", range(1, 7))
def test_the_chain_and_tree_classes_at_each_size(size):
    assert growth(chain_class(size), 8) == [max(0, min(t, size - t + 1)) for t in range(1, 9)]
    tree = tree_class(size)
    found = [vc_dimension(tree.base_class()), atdim(tree), littlestone_dimension(tree.base_class())]
    assert [dimension.value for dimension in found] == [1, 1, size]


def test_exactly_the_valid_rates_come_back_from_their_sets():
    valid = 0
    for rises in product((0, 1), repeat=9):
        values = list(accumulate((1, *rises)))
        rising = [t for t, rise in enumerate((1, *rises), start=1) if rise]
        densest = [max(sum(n <= m < n + t for m in rising) for n in rising) for t in range(1, 11)]
        if densest == values:
            valid += 1
            assert rate_to_set(values) == rising
        else:
            with pytest.raises(InputError, match="not subadditive"):
                check_rate(values)
    assert valid == 217


@pytest.mark.parametrize(("values", "size"), [("2 3 4 5 6", 64), ("3 4 5 6", 64), ("2 2 3 3", 16)])
def test_a_general_rate_takes_copies(values, size):
    generators = rate_class(numbers(values))
    assert (len(generators), vc_dimension(generators.base_class()).value) == (size, numbers(values)[0])


def test_the_diagonal_rate_overtakes_each_bound():
    rate = diagonal_rate(lambda d, steps: d * steps**0.5, levels=4)
    assert rate.corners[1:] == (5, 65, 577, 4097)
    assert list(map(rate, rate.corners[1:])) == [3, 17, 73, 257]
    assert check_rate(map(rate, range(1, 4098)))[-1] == 257
    with pytest.raises(InputError, match="not sublinear"):
        diagonal_rate(lambda d, steps: steps / 3, levels=2, most=1000)


def chain_by_definition(bits):
    return lambda text: bits[len(text)] if len(text) < len(bits) and bits.startswith(text) else 0


def parity_by_definition(bits, spoiled=False):
    def generator(text):
        k, rest = text.find("1"), text[text.find("1") + 1 :]
        if not 1 <= k <= len(bits) or rest != "10" * (len(rest) // 2):
            return 0
        return bits[k - 1] if spoiled or not rest else 1

    return generator


@pytest.mark.parametrize(
    ("generators", "functions"),
    [
        (chain_class(3), list(map(chain_by_definition, all_windows(3)))),
        (set_class([1, 3], 2), [chain_by_definition(f"00{a}0{b}") for a, b in all_windows(2)]),
        (parity_class(3), list(map(parity_by_definition, all_windows(3)))),
    ],
)
def test_automata_agree_with_the_definitions_and_their_prompts_are_complete(generators, functions):
    texts = [text for length in range(8) for text in all_windows(length)]
    listed = generator_class(functions, texts)
    behaviours = [[source.traces(text, 5).tobytes() for text in texts] for source in (generators, listed)]
    assert behaviours[0] == behaviours[1]
    assert set(behaviours[0]) == {generators.traces(prompt, 5).tobytes() for prompt in generators.prompts}
    assert growth(listed, 5) == growth(generators, 5)
    assert str(e2e_vc(listed, 1)).startswith("at least")
    assert not atdim(listed, 5).complete


def test_repeating_the_bit_spoils_the_parity_class():
    functions = [parity_by_definition(bits, spoiled=True) for bits in all_windows(3)]
    prompts = [text for length in range(7) for text in all_windows(length)]
    assert growth(generator_class(functions, prompts), 4) == [3, 3, 3, 3]


def test_answers_by_squaring_are_the_last_tokens_of_the_traces():
    random = np.random.default_rng(0)
    shifts = from_windows(random.integers(2, size=(5, 16), dtype=np.uint8), 4)
    generators = product_class(shifts, parity_class(1))
    for steps, answers in zip([1, 2, 37, 100], generators.e2e_classes([1, 2, 37, 100]), strict=True):
        expected = [[int(trace(f, prompt, steps)[-1]) for prompt in generators.prompts] for f in generators]
        assert answers.matrix.tolist() == expected
    assert [found.value for found in e2e_vc(parity_class(3), [10**7 - 1, 10**7])] == [3, 0]


def test_a_window_makes_the_prompts_complete():
    generators = generator_class([lambda text, i=i: text[i] == "1" for i in range(3)], window=3)
    assert trace(generators[0], "1", 5) == "00100"
    assert e2e_vc(generators, 2).complete
    assert e2e_vc(generator_class(lambda text: 1, window=2), 3).value == 0


def subtree_levels(traces):
    found = leveled_subtrees(np.array([list(map(int, text)) for text in traces], np.uint8))
    return sorted(tuple(level for level in range(len(traces[0])) if mask >> level & 1) for mask in found)


@pytest.mark.parametrize(
    ("traces", "levels"),
    [
        ("000 001 010 100", [(), (0,), (1,), (2,)]),
        ("000 010 100 101", [(), (0,), (1,), (2,)]),
        ("111 000 001 110 001", [(), (0,), (0, 2), (2,)]),
    ],
)
def test_known_leveled_subtrees(traces, levels):
    assert subtree_levels(traces.split()) == levels


@pytest.mark.parametrize(
    ("length", "counts", "largest"),
    [(3, "8 132 114 1", "1 4 7 8"), (4, "16 3656 52660 9202 1", "1 5 11 15 16")],
)
def test_the_leveled_sauer_lemma_is_tight(length, counts, largest):
    every = np.array(list(product((0, 1), repeat=length)), np.uint8)
    depths, most = Counter(), {}
    for size in range(1, len(every) + 1):
        for rows in combinations(range(len(every)), size):
            found = leveled_subtrees(every[list(rows)])
            assert len(found) == size
            depth = max(map(int.bit_count, found))
            depths[depth] += 1
            most[depth] = size
    assert [depths[depth] for depth in range(length + 1)] == numbers(counts)
    assert [most[depth] for depth in range(length + 1)] == numbers(largest)


def test_the_checker_accepts_subtrees_as_deep_as_the_dimension_and_no_deeper():
    random = np.random.default_rng(0)
    for _ in range(10):
        generators = from_windows(random.integers(2, size=(6, 4), dtype=np.uint8), 2)
        accepted = [
            depth
            for depth in range(3)
            for prompt, rows in product(generators.prompts, combinations(range(6), 2**depth))
            if is_leveled_subtree(generators, [prompt, *rows], 6)
        ]
        assert atdim(generators).value == max(accepted)


def test_only_nodes_that_generation_reaches_count():
    free = ["", "01", "11"]
    supports = [[text for text, bit in zip(free, bits, strict=True) if bit == "1"] for bits in all_windows(3)]
    assert atdim(from_supports(supports)).value == 1


def test_a_time_limit_or_few_steps_leave_bounds():
    cut = atdim(tree_class(6), time_limit=0)
    assert (cut.value, cut.upper, cut.stopped) == (None, 6, "time limit")
    assert str(atdim(chain_class(5), steps=2)) == "at least 2"


@pytest.mark.parametrize("name", CLASS_NAMES)
def test_every_name_has_a_working_example_however_it_is_typed(name):
    example = CLASS_NAMES[name].example
    typed = f" {example.upper().replace(',', ', ').replace(':', ' : ')} "
    assert np.array_equal(named_class(typed).matrix, named_class(example).matrix)


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("chian:3", "Did you mean 'chain'"),
        ("chain", "as in chain:5"),
        ("chain:2.5", "whole numbers"),
        ("chain:3,4", "chain:H"),
        ("chain:0", "height=0"),
        ("chain:999999999999", "too large to list"),
        ("tree:40", "too large to list"),
        ("parity:30", "too large to list"),
        ("turing:3", "too large to list"),
        ("linear:6", "too large to list"),
        ("rate:linear,64", "too large to list"),
        ("rate:999999999999", "too large to list"),
        ("product:chain:9,chain:9", "too large to list"),
        ("rate:1,1,2,3", r"pair \(2, 2\): r\(4\) = 3"),
        ("rate:2,1", "never falls"),
        ("rate:0", r"r\(1\)=0"),
        ("rate:sqrt", "how many steps"),
        ("rate:cube,4", "no rate 'cube'"),
        ("set:1,2,shift=-1", "shift=-1"),
        ("set:1,2,shift=", "whole numbers"),
        ("product:thresholds:3", "not a class of next-token generators"),
        ("product:turing:1", "binary classes"),
        ("product", "product:CLASS"),
    ],
)
def test_a_bad_name_is_refused_with_its_cause(spec, cause):
    with pytest.raises(InputError, match=cause):
        named_class(spec)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: generator_class([], ["0"]), "one or more functions"),
        (lambda: generator_class(len), "either the prompts"),
        (lambda: generator_class(len, "01"), "list of strings"),
        (lambda: generator_class(len, window=0), "window=0"),
        (lambda: generator_class(len, window=2), "'2' is not in this class's alphabet"),
        (lambda: generator_class(lambda text: None, window=2), "returned None"),
        (lambda: atdim(generator_class(bool, ["0"])), "how many steps"),
        (lambda: e2e_vc(chain_class(2), 0), "steps=0"),
        (lambda: e2e_vc(chain_class(2), range(1, 10**7)), "values of T"),
        (lambda: e2e_vc(named_class("chain:2"), 2), "not a FiniteClass"),
    ],
)
def test_bad_generators_are_refused_with_their_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
