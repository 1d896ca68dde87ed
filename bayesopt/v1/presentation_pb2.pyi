from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable
from typing import ClassVar as _ClassVar, Optional as _Optional

DESCRIPTOR: _descriptor.FileDescriptor

class ResultsChart(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    RESULTS_CHART_UNSPECIFIED: _ClassVar[ResultsChart]
    RESULTS_CHART_PROGRESS: _ClassVar[ResultsChart]
    RESULTS_CHART_TRADE_OFF: _ClassVar[ResultsChart]
    RESULTS_CHART_CURVES: _ClassVar[ResultsChart]

class ModelChart(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    MODEL_CHART_UNSPECIFIED: _ClassVar[ModelChart]
    MODEL_CHART_SLICES: _ClassVar[ModelChart]
    MODEL_CHART_MAP: _ClassVar[ModelChart]
    MODEL_CHART_IMPORTANCES: _ClassVar[ModelChart]
    MODEL_CHART_CHECK: _ClassVar[ModelChart]
RESULTS_CHART_UNSPECIFIED: ResultsChart
RESULTS_CHART_PROGRESS: ResultsChart
RESULTS_CHART_TRADE_OFF: ResultsChart
RESULTS_CHART_CURVES: ResultsChart
MODEL_CHART_UNSPECIFIED: ModelChart
MODEL_CHART_SLICES: ModelChart
MODEL_CHART_MAP: ModelChart
MODEL_CHART_IMPORTANCES: ModelChart
MODEL_CHART_CHECK: ModelChart

class SheetColumn(_message.Message):
    __slots__ = ("title", "examples", "numeric", "role", "match")
    TITLE_FIELD_NUMBER: _ClassVar[int]
    EXAMPLES_FIELD_NUMBER: _ClassVar[int]
    NUMERIC_FIELD_NUMBER: _ClassVar[int]
    ROLE_FIELD_NUMBER: _ClassVar[int]
    MATCH_FIELD_NUMBER: _ClassVar[int]
    title: str
    examples: _containers.RepeatedScalarFieldContainer[str]
    numeric: bool
    role: str
    match: str
    def __init__(self, title: _Optional[str] = ..., examples: _Optional[_Iterable[str]] = ..., numeric: bool = ..., role: _Optional[str] = ..., match: _Optional[str] = ...) -> None: ...
