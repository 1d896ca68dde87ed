import datetime

from bayesopt.v1 import access_pb2 as _access_pb2
from bayesopt.v1 import space_pb2 as _space_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class State(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    STATE_UNSPECIFIED: _ClassVar[State]
    STATE_QUEUED: _ClassVar[State]
    STATE_RUNNING: _ClassVar[State]
    STATE_COMPLETED: _ClassVar[State]
    STATE_FAILED: _ClassVar[State]
    STATE_STOPPED: _ClassVar[State]
    STATE_CANCELLED: _ClassVar[State]
    STATE_EXPIRED: _ClassVar[State]

class Origin(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ORIGIN_UNSPECIFIED: _ClassVar[Origin]
    ORIGIN_DESIGN: _ClassVar[Origin]
    ORIGIN_MODEL: _ClassVar[Origin]
    ORIGIN_FALLBACK: _ClassVar[Origin]
    ORIGIN_ENQUEUED: _ClassVar[Origin]
    ORIGIN_ADDED: _ClassVar[Origin]
    ORIGIN_RETRY: _ClassVar[Origin]
STATE_UNSPECIFIED: State
STATE_QUEUED: State
STATE_RUNNING: State
STATE_COMPLETED: State
STATE_FAILED: State
STATE_STOPPED: State
STATE_CANCELLED: State
STATE_EXPIRED: State
ORIGIN_UNSPECIFIED: Origin
ORIGIN_DESIGN: Origin
ORIGIN_MODEL: Origin
ORIGIN_FALLBACK: Origin
ORIGIN_ENQUEUED: Origin
ORIGIN_ADDED: Origin
ORIGIN_RETRY: Origin

class Definition(_message.Message):
    __slots__ = ("parameters", "minimize", "maximize", "budget", "seed", "constraints", "outcome_constraints", "lease", "cost", "explore", "learn_from", "track", "target", "bounds", "candidate_count", "candidate_digest")
    class TargetEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    class BoundsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: Bounds
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[Bounds, _Mapping]] = ...) -> None: ...
    PARAMETERS_FIELD_NUMBER: _ClassVar[int]
    MINIMIZE_FIELD_NUMBER: _ClassVar[int]
    MAXIMIZE_FIELD_NUMBER: _ClassVar[int]
    BUDGET_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    CONSTRAINTS_FIELD_NUMBER: _ClassVar[int]
    OUTCOME_CONSTRAINTS_FIELD_NUMBER: _ClassVar[int]
    LEASE_FIELD_NUMBER: _ClassVar[int]
    COST_FIELD_NUMBER: _ClassVar[int]
    EXPLORE_FIELD_NUMBER: _ClassVar[int]
    LEARN_FROM_FIELD_NUMBER: _ClassVar[int]
    TRACK_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    BOUNDS_FIELD_NUMBER: _ClassVar[int]
    CANDIDATE_COUNT_FIELD_NUMBER: _ClassVar[int]
    CANDIDATE_DIGEST_FIELD_NUMBER: _ClassVar[int]
    parameters: _containers.RepeatedCompositeFieldContainer[_space_pb2.Parameter]
    minimize: _containers.RepeatedScalarFieldContainer[str]
    maximize: _containers.RepeatedScalarFieldContainer[str]
    budget: int
    seed: int
    constraints: _containers.RepeatedScalarFieldContainer[str]
    outcome_constraints: _containers.RepeatedScalarFieldContainer[str]
    lease: float
    cost: str
    explore: str
    learn_from: _containers.RepeatedScalarFieldContainer[str]
    track: _containers.RepeatedScalarFieldContainer[str]
    target: _containers.ScalarMap[str, float]
    bounds: _containers.MessageMap[str, Bounds]
    candidate_count: int
    candidate_digest: str
    def __init__(self, parameters: _Optional[_Iterable[_Union[_space_pb2.Parameter, _Mapping]]] = ..., minimize: _Optional[_Iterable[str]] = ..., maximize: _Optional[_Iterable[str]] = ..., budget: _Optional[int] = ..., seed: _Optional[int] = ..., constraints: _Optional[_Iterable[str]] = ..., outcome_constraints: _Optional[_Iterable[str]] = ..., lease: _Optional[float] = ..., cost: _Optional[str] = ..., explore: _Optional[str] = ..., learn_from: _Optional[_Iterable[str]] = ..., track: _Optional[_Iterable[str]] = ..., target: _Optional[_Mapping[str, float]] = ..., bounds: _Optional[_Mapping[str, Bounds]] = ..., candidate_count: _Optional[int] = ..., candidate_digest: _Optional[str] = ...) -> None: ...

class Bounds(_message.Message):
    __slots__ = ("low", "high")
    LOW_FIELD_NUMBER: _ClassVar[int]
    HIGH_FIELD_NUMBER: _ClassVar[int]
    low: float
    high: float
    def __init__(self, low: _Optional[float] = ..., high: _Optional[float] = ...) -> None: ...

class Study(_message.Message):
    __slots__ = ("id", "name", "definition", "trial_count", "spent", "create_time", "update_time", "revision", "owner", "role", "tags", "note", "url", "metrics", "goal", "limits", "required_metrics")
    class LimitsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: Bounds
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[Bounds, _Mapping]] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    DEFINITION_FIELD_NUMBER: _ClassVar[int]
    TRIAL_COUNT_FIELD_NUMBER: _ClassVar[int]
    SPENT_FIELD_NUMBER: _ClassVar[int]
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    UPDATE_TIME_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    OWNER_FIELD_NUMBER: _ClassVar[int]
    ROLE_FIELD_NUMBER: _ClassVar[int]
    TAGS_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    URL_FIELD_NUMBER: _ClassVar[int]
    METRICS_FIELD_NUMBER: _ClassVar[int]
    GOAL_FIELD_NUMBER: _ClassVar[int]
    LIMITS_FIELD_NUMBER: _ClassVar[int]
    REQUIRED_METRICS_FIELD_NUMBER: _ClassVar[int]
    id: str
    name: str
    definition: Definition
    trial_count: int
    spent: int
    create_time: _timestamp_pb2.Timestamp
    update_time: _timestamp_pb2.Timestamp
    revision: int
    owner: str
    role: _access_pb2.Role
    tags: _containers.RepeatedScalarFieldContainer[str]
    note: str
    url: str
    metrics: _containers.RepeatedScalarFieldContainer[str]
    goal: str
    limits: _containers.MessageMap[str, Bounds]
    required_metrics: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, id: _Optional[str] = ..., name: _Optional[str] = ..., definition: _Optional[_Union[Definition, _Mapping]] = ..., trial_count: _Optional[int] = ..., spent: _Optional[int] = ..., create_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., update_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., revision: _Optional[int] = ..., owner: _Optional[str] = ..., role: _Optional[_Union[_access_pb2.Role, str]] = ..., tags: _Optional[_Iterable[str]] = ..., note: _Optional[str] = ..., url: _Optional[str] = ..., metrics: _Optional[_Iterable[str]] = ..., goal: _Optional[str] = ..., limits: _Optional[_Mapping[str, Bounds]] = ..., required_metrics: _Optional[_Iterable[str]] = ...) -> None: ...

class Trial(_message.Message):
    __slots__ = ("number", "state", "origin", "params", "planned", "metrics", "note", "reason", "create_time", "end_time", "stderr", "gradient", "excluded", "outside", "feasible", "key", "expected", "tags", "attrs", "residuals", "curve", "skipped")
    class ParamsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _space_pb2.Value
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_space_pb2.Value, _Mapping]] = ...) -> None: ...
    class PlannedEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _space_pb2.Value
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_space_pb2.Value, _Mapping]] = ...) -> None: ...
    class MetricsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    class StderrEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    class GradientEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    class ExpectedEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: Estimate
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[Estimate, _Mapping]] = ...) -> None: ...
    class AttrsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _space_pb2.Value
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_space_pb2.Value, _Mapping]] = ...) -> None: ...
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    ORIGIN_FIELD_NUMBER: _ClassVar[int]
    PARAMS_FIELD_NUMBER: _ClassVar[int]
    PLANNED_FIELD_NUMBER: _ClassVar[int]
    METRICS_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    END_TIME_FIELD_NUMBER: _ClassVar[int]
    STDERR_FIELD_NUMBER: _ClassVar[int]
    GRADIENT_FIELD_NUMBER: _ClassVar[int]
    EXCLUDED_FIELD_NUMBER: _ClassVar[int]
    OUTSIDE_FIELD_NUMBER: _ClassVar[int]
    FEASIBLE_FIELD_NUMBER: _ClassVar[int]
    KEY_FIELD_NUMBER: _ClassVar[int]
    EXPECTED_FIELD_NUMBER: _ClassVar[int]
    TAGS_FIELD_NUMBER: _ClassVar[int]
    ATTRS_FIELD_NUMBER: _ClassVar[int]
    RESIDUALS_FIELD_NUMBER: _ClassVar[int]
    CURVE_FIELD_NUMBER: _ClassVar[int]
    SKIPPED_FIELD_NUMBER: _ClassVar[int]
    number: int
    state: State
    origin: Origin
    params: _containers.MessageMap[str, _space_pb2.Value]
    planned: _containers.MessageMap[str, _space_pb2.Value]
    metrics: _containers.ScalarMap[str, float]
    note: str
    reason: str
    create_time: _timestamp_pb2.Timestamp
    end_time: _timestamp_pb2.Timestamp
    stderr: _containers.ScalarMap[str, float]
    gradient: _containers.ScalarMap[str, float]
    excluded: bool
    outside: bool
    feasible: bool
    key: str
    expected: _containers.MessageMap[str, Estimate]
    tags: _containers.RepeatedScalarFieldContainer[str]
    attrs: _containers.MessageMap[str, _space_pb2.Value]
    residuals: _containers.RepeatedScalarFieldContainer[float]
    curve: _containers.RepeatedCompositeFieldContainer[Report]
    skipped: bool
    def __init__(self, number: _Optional[int] = ..., state: _Optional[_Union[State, str]] = ..., origin: _Optional[_Union[Origin, str]] = ..., params: _Optional[_Mapping[str, _space_pb2.Value]] = ..., planned: _Optional[_Mapping[str, _space_pb2.Value]] = ..., metrics: _Optional[_Mapping[str, float]] = ..., note: _Optional[str] = ..., reason: _Optional[str] = ..., create_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., end_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., stderr: _Optional[_Mapping[str, float]] = ..., gradient: _Optional[_Mapping[str, float]] = ..., excluded: bool = ..., outside: bool = ..., feasible: bool = ..., key: _Optional[str] = ..., expected: _Optional[_Mapping[str, Estimate]] = ..., tags: _Optional[_Iterable[str]] = ..., attrs: _Optional[_Mapping[str, _space_pb2.Value]] = ..., residuals: _Optional[_Iterable[float]] = ..., curve: _Optional[_Iterable[_Union[Report, _Mapping]]] = ..., skipped: bool = ...) -> None: ...

class Estimate(_message.Message):
    __slots__ = ("value", "low", "high")
    VALUE_FIELD_NUMBER: _ClassVar[int]
    LOW_FIELD_NUMBER: _ClassVar[int]
    HIGH_FIELD_NUMBER: _ClassVar[int]
    value: float
    low: float
    high: float
    def __init__(self, value: _Optional[float] = ..., low: _Optional[float] = ..., high: _Optional[float] = ...) -> None: ...

class Event(_message.Message):
    __slots__ = ("revision", "time", "who", "kind", "trial", "old_json", "new_json", "reason")
    REVISION_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    WHO_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    TRIAL_FIELD_NUMBER: _ClassVar[int]
    OLD_JSON_FIELD_NUMBER: _ClassVar[int]
    NEW_JSON_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    revision: int
    time: _timestamp_pb2.Timestamp
    who: str
    kind: str
    trial: int
    old_json: str
    new_json: str
    reason: str
    def __init__(self, revision: _Optional[int] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., who: _Optional[str] = ..., kind: _Optional[str] = ..., trial: _Optional[int] = ..., old_json: _Optional[str] = ..., new_json: _Optional[str] = ..., reason: _Optional[str] = ...) -> None: ...

class Result(_message.Message):
    __slots__ = ("metrics", "unmeasured", "stderr", "gradient", "residuals")
    class MetricsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    class StderrEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    class GradientEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    METRICS_FIELD_NUMBER: _ClassVar[int]
    UNMEASURED_FIELD_NUMBER: _ClassVar[int]
    STDERR_FIELD_NUMBER: _ClassVar[int]
    GRADIENT_FIELD_NUMBER: _ClassVar[int]
    RESIDUALS_FIELD_NUMBER: _ClassVar[int]
    metrics: _containers.ScalarMap[str, float]
    unmeasured: _containers.RepeatedScalarFieldContainer[str]
    stderr: _containers.ScalarMap[str, float]
    gradient: _containers.ScalarMap[str, float]
    residuals: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, metrics: _Optional[_Mapping[str, float]] = ..., unmeasured: _Optional[_Iterable[str]] = ..., stderr: _Optional[_Mapping[str, float]] = ..., gradient: _Optional[_Mapping[str, float]] = ..., residuals: _Optional[_Iterable[float]] = ...) -> None: ...

class Point(_message.Message):
    __slots__ = ("params",)
    class ParamsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _space_pb2.Value
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_space_pb2.Value, _Mapping]] = ...) -> None: ...
    PARAMS_FIELD_NUMBER: _ClassVar[int]
    params: _containers.MessageMap[str, _space_pb2.Value]
    def __init__(self, params: _Optional[_Mapping[str, _space_pb2.Value]] = ...) -> None: ...

class Prediction(_message.Message):
    __slots__ = ("params", "metrics", "extrapolating", "outside")
    class ParamsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _space_pb2.Value
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_space_pb2.Value, _Mapping]] = ...) -> None: ...
    class MetricsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: Belief
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[Belief, _Mapping]] = ...) -> None: ...
    PARAMS_FIELD_NUMBER: _ClassVar[int]
    METRICS_FIELD_NUMBER: _ClassVar[int]
    EXTRAPOLATING_FIELD_NUMBER: _ClassVar[int]
    OUTSIDE_FIELD_NUMBER: _ClassVar[int]
    params: _containers.MessageMap[str, _space_pb2.Value]
    metrics: _containers.MessageMap[str, Belief]
    extrapolating: bool
    outside: bool
    def __init__(self, params: _Optional[_Mapping[str, _space_pb2.Value]] = ..., metrics: _Optional[_Mapping[str, Belief]] = ..., extrapolating: bool = ..., outside: bool = ...) -> None: ...

class Check(_message.Message):
    __slots__ = ("trial", "measured", "predicted", "suspect", "metric")
    TRIAL_FIELD_NUMBER: _ClassVar[int]
    MEASURED_FIELD_NUMBER: _ClassVar[int]
    PREDICTED_FIELD_NUMBER: _ClassVar[int]
    SUSPECT_FIELD_NUMBER: _ClassVar[int]
    METRIC_FIELD_NUMBER: _ClassVar[int]
    trial: int
    measured: float
    predicted: Estimate
    suspect: bool
    metric: str
    def __init__(self, trial: _Optional[int] = ..., measured: _Optional[float] = ..., predicted: _Optional[_Union[Estimate, _Mapping]] = ..., suspect: bool = ..., metric: _Optional[str] = ...) -> None: ...

class Belief(_message.Message):
    __slots__ = ("mean", "std", "true_quantiles", "measured_quantiles")
    MEAN_FIELD_NUMBER: _ClassVar[int]
    STD_FIELD_NUMBER: _ClassVar[int]
    TRUE_QUANTILES_FIELD_NUMBER: _ClassVar[int]
    MEASURED_QUANTILES_FIELD_NUMBER: _ClassVar[int]
    mean: float
    std: float
    true_quantiles: _containers.RepeatedScalarFieldContainer[float]
    measured_quantiles: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, mean: _Optional[float] = ..., std: _Optional[float] = ..., true_quantiles: _Optional[_Iterable[float]] = ..., measured_quantiles: _Optional[_Iterable[float]] = ...) -> None: ...

class Report(_message.Message):
    __slots__ = ("trial", "step", "value")
    TRIAL_FIELD_NUMBER: _ClassVar[int]
    STEP_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    trial: int
    step: float
    value: float
    def __init__(self, trial: _Optional[int] = ..., step: _Optional[float] = ..., value: _Optional[float] = ...) -> None: ...

class Lesson(_message.Message):
    __slots__ = ("trials",)
    TRIALS_FIELD_NUMBER: _ClassVar[int]
    trials: _containers.RepeatedCompositeFieldContainer[Trial]
    def __init__(self, trials: _Optional[_Iterable[_Union[Trial, _Mapping]]] = ...) -> None: ...

class Archive(_message.Message):
    __slots__ = ("version", "name", "definition", "tags", "note", "trials", "events", "reports", "lessons", "candidates")
    VERSION_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    DEFINITION_FIELD_NUMBER: _ClassVar[int]
    TAGS_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    TRIALS_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    REPORTS_FIELD_NUMBER: _ClassVar[int]
    LESSONS_FIELD_NUMBER: _ClassVar[int]
    CANDIDATES_FIELD_NUMBER: _ClassVar[int]
    version: int
    name: str
    definition: Definition
    tags: _containers.RepeatedScalarFieldContainer[str]
    note: str
    trials: _containers.RepeatedCompositeFieldContainer[Trial]
    events: _containers.RepeatedCompositeFieldContainer[Event]
    reports: _containers.RepeatedCompositeFieldContainer[Report]
    lessons: _containers.RepeatedCompositeFieldContainer[Lesson]
    candidates: _space_pb2.Candidates
    def __init__(self, version: _Optional[int] = ..., name: _Optional[str] = ..., definition: _Optional[_Union[Definition, _Mapping]] = ..., tags: _Optional[_Iterable[str]] = ..., note: _Optional[str] = ..., trials: _Optional[_Iterable[_Union[Trial, _Mapping]]] = ..., events: _Optional[_Iterable[_Union[Event, _Mapping]]] = ..., reports: _Optional[_Iterable[_Union[Report, _Mapping]]] = ..., lessons: _Optional[_Iterable[_Union[Lesson, _Mapping]]] = ..., candidates: _Optional[_Union[_space_pb2.Candidates, _Mapping]] = ...) -> None: ...
