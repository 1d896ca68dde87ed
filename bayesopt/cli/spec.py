"""A study's definition as a TOML file."""

import math
import tomllib
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from bayesopt import limits
from bayesopt.client import files
from bayesopt.errors import InvalidArgument, about
from bayesopt.space import Categorical, Choice, Parameter
from bayesopt.space.kinds import KINDS
from bayesopt.space.values import as_mapping, require_known
from bayesopt.study import Definition

TEMPLATE = """\
# What to make large or small. Each takes a name, or a list of names.
maximize = "yield"
# minimize = "cost"
# target = { pH = 7 }                     # an objective that is best at a value
# bounds = { yield = [0, 100] }           # the values that a metric can take; inf leaves an end open
# candidates = "catalogue.csv"            # only these points are suggested

# constraints = ["ratio * layers <= 4"]   # on parameters; `back quotes` around awkward names
# outcome_constraints = ["haze <= 2.5"]   # on what you measure
# budget = 60                             # the most trials to hand out
# lease = 3600                            # seconds after which a silent worker's trial is offered again
# learn_from = "related"                  # or a list of older studies
# seed = 0                                # for repeatable suggestions

[parameters]  # with no type, low and high make a float, and values a categorical
rate = { type = "float", low = 1e-5, high = 0.1, log = true }
ratio = { type = "float", low = 0, high = 1, step = 0.05 }
layers = { type = "int", low = 1, high = 8, guess = 3 }
size = { type = "ordinal", values = [16, 32, 128] }
solvent = { type = "categorical", values = ["water", "ethanol"] }
proof = { type = "float", low = 40, high = 100, when = { solvent = "ethanol" } }
# epochs = { type = "int", low = 1, high = 50, fidelity = true }   # lower values are cheap stand-ins for the highest
# base = { values = ["KOAc", "CsOAc"], descriptors = "bases.csv" }  # a sheet of numbers, with a column named base
"""
_SPEC_BYTES = 2**20
# The keys that may stand above [parameters], apart from candidates.
OPTIONS = [
    each.name for each in fields(Definition) if each.name not in ("space", "candidate_count", "candidate_digest")
]


def read(path: str, present: dict[str, Any] | None = None) -> tuple[dict[str, Parameter], dict[str, Any]]:
    """The parameters, and the other arguments of `create_study`. The `present` ones complete any given in part."""
    content = files.read(path, _SPEC_BYTES)
    folder = Path(path).parent
    present = present or {}
    with about(path):
        try:
            options = tomllib.loads(content.decode("utf-8-sig"))
        except (ValueError, RecursionError) as error:
            raise InvalidArgument(f"is not valid UTF-8 TOML: {error}") from None
        require_known(options, [*OPTIONS, "candidates", "parameters"], "key")
        if isinstance(options.get("candidates"), str):
            options["candidates"] = folder / options["candidates"]
        declared = as_mapping(options.pop("parameters", None), "parameters under [parameters]")
        space = {name: _parameter(name, each, present.get(name, {})) for name, each in declared.items()}
        return {name: _with_descriptors(name, each, folder) for name, each in space.items()}, options


def as_dict(definition: Definition) -> dict[str, Any]:
    """In the form of a spec, but fit for JSON, which has no infinity."""
    options = {name: getattr(definition, name) for name in OPTIONS}
    options = {name: value for name, value in options.items() if value not in (None, (), {})}
    if definition.bounds:
        options["bounds"] = {name: _finite_or_none(ends) for name, ends in definition.bounds.items()}
    options["parameters"] = {name: _declared(parameter) for name, parameter in definition.space.items()}
    return options


def _finite_or_none(ends: tuple[float, float]) -> list[float | None]:
    return [end if math.isfinite(end) else None for end in ends]


def _declared(parameter: Parameter) -> dict[str, Any]:
    kind = type(parameter)
    declared = {"type": kind.__name__.lower(), **{key: getattr(parameter, key) for key in _keys(kind)}}
    if isinstance(parameter, Choice) and parameter.described_by:
        declared["descriptors"] = parameter.described_by.as_dict(parameter.values)
    return declared


def _with_descriptors(name: str, parameter: Parameter, folder: Path) -> Parameter:
    """They may be given as a sheet's path, from the spec's own folder."""
    path = parameter.described_by
    if not (isinstance(parameter, Categorical) and isinstance(path, str)):
        return parameter
    from bayesopt.tables import descriptors  # few specs need it, and it slows the start

    with about("parameter", name), about("descriptors", path):
        content = files.read(folder / path, limits.FILE_BYTES)
        choices = replace(parameter, descriptors=None).checked()
        return replace(parameter, descriptors=descriptors.read(content, name, choices))


def _parameter(name: str, declared: object, present: dict[str, Any]) -> Parameter:
    if name in OPTIONS and not isinstance(declared, dict):
        raise InvalidArgument(f"{name} must stand above [parameters]")
    with about("parameter", name):
        given = dict(as_mapping(declared, 'its type and values, such as { type = "float", low = 0, high = 1 }'))
        is_complete = "values" in given or ("low" in given and "high" in given)
        if not is_complete:
            given = present | given
        kind = str(given.pop("type", "categorical" if "values" in given else "float")).lower()
        require_known([kind], KINDS, "type")
        require_known(given, _keys(KINDS[kind]), "key")
        # A missing one is passed as None, so that the parameter's own check names it.
        required: dict[str, Any] = {each.name: None for each in fields(KINDS[kind]) if not each.kw_only}
        return KINDS[kind](**required | given)


def _keys(kind: type[Parameter]) -> list[str]:
    positional_first = sorted(fields(kind), key=lambda each: bool(each.kw_only))
    return [each.name for each in positional_first if each.repr]
