"""Candidates on the wire, and as they are stored."""

import hashlib
from dataclasses import replace

import numpy as np

from bayesopt.errors import about
from bayesopt.space.candidates import Candidates, Column
from bayesopt.space.values import as_value
from bayesopt.study import Definition
from bayesopt.v1 import space_pb2 as pb
from bayesopt.wire.space import read_value, value_messages


def candidates_message(candidates: Candidates) -> pb.Candidates:
    message = pb.Candidates()
    for name, column in candidates.columns.items():
        message.columns[name].numbers.extend(column.numbers.tolist())
        message.columns[name].values.extend(value_messages(column.values))
    return message


def read_candidates(message: pb.Candidates) -> Candidates:
    columns = {}
    for name, column in message.columns.items():
        values = [as_value(read_value(each)) for each in column.values]
        columns[name] = Column(np.array(column.numbers, dtype=float), values)
    return Candidates(columns)


def with_candidates(
    definition: Definition, message: pb.Candidates | None, may_lie_outside: bool = False
) -> tuple[Definition, bytes]:
    """Check the candidates. Returns the definition with their count and digest, and the bytes to store."""
    if message is None:
        return replace(definition, candidate_count=None, candidate_digest=None), b""
    with about("candidates"):
        candidates = read_candidates(message)
        candidates.require_whole(definition.space)
        if not may_lie_outside:  # as they may once the space has changed
            candidates.require_within(definition.space)
    content = message.SerializeToString(deterministic=True)
    digest = hashlib.blake2b(content, digest_size=16).hexdigest()
    return replace(definition, candidate_count=len(candidates), candidate_digest=digest), content
