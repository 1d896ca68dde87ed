from dataclasses import replace

from sqlalchemy import Engine, event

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


def test_finding_the_running_trials_takes_no_longer_in_a_long_study():
    """Counted in steps of SQLite's virtual machine."""
    steps = []

    def count_steps(connection, *_):
        connection.connection.driver_connection.set_progress_handler(lambda: steps.append(1), 1)

    study = bo.connect(":memory:").create_study("long", {"x": bo.Float(0, 1)}, minimize="y")
    study.add_many(({"x": 0.5}, 1) for _ in range(3000))
    event.listen(Engine, "before_cursor_execute", count_steps)
    try:
        assert study.trials("running") == []
    finally:
        event.remove(Engine, "before_cursor_execute", count_steps)
    assert 0 < len(steps) < 3000
