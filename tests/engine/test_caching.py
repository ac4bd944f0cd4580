import gc
import pickle
import re
import weakref
from concurrent.futures import ThreadPoolExecutor
from random import Random

import numpy as np

import symbn
from benchmarks import generated
from symbn.engine.caching import per_table
from symbn.engine.plan import zeros
from symbn.model.table import from_weights


def test_a_conversion_is_kept_for_each_argument_until_its_table_goes():
    times = per_table(lambda table, factor: table.weights * factor)
    table = from_weights(np.array([1, 2]))
    doubled = weakref.ref(times(table, 2))
    assert times(table, 3).tolist() == [3, 6]
    assert times(table, 2) is doubled()
    assert times(from_weights(np.array([3, 4])), 2).tolist() == [6, 8]
    del table
    assert doubled() is None


# A grid in which about a third of the entries are 0 or 1.
TEXT = re.sub(r"0\.[12]\d", "0", re.sub(r"0\.8\d", "1", generated.grid(4)))


def outcome(network, question):
    try:
        return network.posterior(*question, exact=False).json(digits=3), list(network.posterior(*question).values())
    except symbn.ImpossibleEvidenceError as error:
        return str(error)


def test_no_answer_depends_on_earlier_questions_or_on_other_threads(monkeypatch):
    monkeypatch.setattr(zeros, "_BITS_REMEMBERED", 5000)
    random, shared = Random(0), symbn.parse(TEXT)
    named = [random.sample(shared.variables, 7) for _ in range(40)]
    questions = [(asked, {name: random.random() < 0.5 for name in given}) for asked, *given in named]
    alone = [outcome(pickle.loads(pickle.dumps(shared)), question) for question in questions]
    assert {type(each) for each in alone} == {str, tuple}
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(lambda question: outcome(shared, question), questions * 2)) == alone * 2


def test_what_is_kept_neither_holds_a_model_nor_travels_with_it():
    network = symbn.parse(TEXT)
    size, model = len(pickle.dumps(network.model)), weakref.ref(network.model)
    gc.disable()
    try:
        network.posterior("X15", {"X1": False, "X4": False})
        assert len(pickle.dumps(network.model)) == size
        del network
        assert model() is None
    finally:
        gc.enable()


def test_equal_tables_are_one_object_but_change_and_count_apart():
    network = symbn.parse("P(A) = 0.3; P(B) = 0.3; P(C) = 3/10")
    first, second, as_fraction = network.model.tables
    assert first is second is not as_fraction
    assert str(network.ask("P(a, b) with P(A) = 0.5").value) == "3/20"
    assert str(network.ask("diff(P(a, b), P(A))").value) == "3/10"
    assert "It holds in these numbers" in str(network.mark("P(a, b) = P(a) P(a)"))
