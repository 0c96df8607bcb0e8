import numpy as np
import pytest

import shatterproof as sp
from tests.toys import Echo, Memoriser, echoes


def test_certify_model_spends_all_of_delta_in_batches():
    prompts, chains = echoes(299)
    sizes = []
    result = sp.certify_model(
        lambda batch: sizes.append(len(batch)) or batch, prompts, chains, batch_size=100
    )
    assert sizes == [100, 100, 99]
    assert result.certificate.error_at_most == pytest.approx(1 - 0.05 ** (1 / 299))
    assert "chosen without these traces" in result.certificate.assumes


def test_it_reports_where_chains_go_wrong_and_the_overlap():
    written = {"p": "abc", "q": "ab", "r": None, "s": "abcd", "t": "xbc"}
    result = sp.certify_model(
        lambda batch: map(written.get, batch), list(written), ["abc"] * 5, trained_on=["q", "z"]
    )
    assert result.wrong.tolist() == [1, 2, 3, 4]
    assert result.first_mistakes.tolist() == [-1, 2, 0, 3, 0]
    assert result.overlap == 1
    assert "4 of the 5 chains are wrong" in str(result)


@pytest.mark.parametrize("fault", [RuntimeError, KeyboardInterrupt])
def test_an_exception_keeps_the_finished_batches(fault):
    prompts, chains = echoes(100)

    def flaky(batch):
        if "a70" in batch:
            raise fault
        return batch

    with pytest.raises(fault) as stopped:
        sp.certify_model(flaky, prompts, chains, batch_size=30)
    assert stopped.value.finished == chains[:60]
    asked = []
    result = sp.certify_model(
        lambda batch: asked.extend(batch) or batch, prompts, chains, finished=stopped.value.finished
    )
    assert asked == prompts[60:]
    assert not len(result.wrong)


@pytest.mark.parametrize(
    ("generate", "message"),
    [(lambda batch: batch[1:], "9 chains for the 10 prompts from 'a0'"), ("".join, "not one str")],
)
def test_chains_that_cannot_be_paired_are_refused(generate, message):
    with pytest.raises(sp.InputError, match=message):
        sp.certify_model(generate, *echoes(10))


def test_final_answers_are_scored_after_the_last_marker():
    written = ["A: 9, no, A:  4 ", "4", "A: 41", "two and two, A: 4"]
    result = sp.certify_model(
        lambda batch: written, list("pqrs"), ["two and two, A: 4"] * 4, answer_after="A:"
    )
    assert result.wrong.tolist() == [1, 2]
    assert result.other_counts == {"whole_chain_errors": 3}
    assert "final answer after the last 'A:'" in str(result.certificate)


def test_a_reference_with_no_answer_is_refused_before_any_generation():
    with pytest.raises(sp.InputError, match=r"chains\[1\] has no answer after 'A:'"):
        sp.certify_model(pytest.fail, ["p", "q"], ["A: 1", "1"], answer_after="A:")


def test_a_function_scores_tasks_with_several_right_outputs():
    def divides(prompt, generated, reference):
        return int(prompt) % int(generated) == 0

    result = sp.certify_model(lambda batch: ["2", "3", "4"], ["6", "6", "6"], ["2"] * 3, score=divides)
    assert result.wrong.tolist() == [2]
    assert "divides" in result.certificate.wrong_means
    with pytest.raises(sp.InputError, match="prompt, generated, reference"):
        sp.certify_model(list, ["6"], ["2"], score=lambda generated, reference: True)
    with pytest.raises(sp.InputError, match="True or False"):
        sp.certify_model(list, ["6"], ["2"], score=lambda *texts: 0.01)


def test_the_ladder_scores_final_answers_and_verify_replays_them():
    prompts = [f"a{index} # {index}" for index in range(400)]
    chains = [f"other steps # {index}" for index in range(400)]
    result = sp.certify(Echo(), prompts, chains, answer_after="#")
    assert result.learned
    assert result.other_counts == {"whole_chain_errors": result.certificate.winner.tested_on}
    assert sp.verify(result, prompts, chains)


def test_a_saved_model_is_tested_on_new_data_alone():
    prompts, chains = echoes(1000)
    saved = sp.certify(Memoriser(), prompts[:500], chains[:500])
    fresh = sp.certify_saved(saved, prompts[495:], chains[495:])
    assert fresh.overlap == 5
    assert len(fresh.wrong) >= 500
    for part in slice(499, None, -1), slice(100), slice(None):  # reordered, a part, and with more added
        with pytest.raises(sp.InputError, match="trained"):
            sp.certify_saved(saved, prompts[part], chains[part])


def test_fresh_draws_from_a_small_domain_may_repeat_old_ones():
    old, new = (sp.draw_task("addition:2", 5000, seed=seed) for seed in (0, 1))
    result = sp.certify_saved(sp.certify(Memoriser(), old.prompts, old.chains), new.prompts, new.chains)
    assert result.overlap == np.isin(list(new.prompts), list(old.prompts)).sum() > 3000
