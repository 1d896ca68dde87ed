from dataclasses import replace

import bayesopt as bo


def test_rows_added_at_once_are_stored_as_those_added_one_by_one():
    client = bo.connect(":memory:")
    space = {"x": bo.Float(0, 1), "c": bo.Categorical([None, "a\0'?", True])}
    pairs = [({"x": i / 149, "c": space["c"].values[i % 3]}, i / 7) for i in range(150)]
    at_once = client.create_study("a", space, minimize="y", seed=0)
    at_once.add_many(pairs)
    singly = client.create_study("b", space, minimize="y", seed=0)
    for pair in pairs:
        singly.add(*pair)

    def contents(study):
        trials = [replace(trial, created=None, ended=None) for trial in study.trials()]
        return trials, [(event.who, event.kind, event.trial, event.new) for event in study.history()]

    assert contents(at_once) == contents(singly)
