import datetime

from bayesopt.v1 import access_pb2 as _access_pb2
from bayesopt.v1 import presentation_pb2 as _presentation_pb2
from bayesopt.v1 import space_pb2 as _space_pb2
from bayesopt.v1 import study_pb2 as _study_pb2
from bayesopt.v1 import views_pb2 as _views_pb2
from google.protobuf import field_mask_pb2 as _field_mask_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class CreateStudyRequest(_message.Message):
    __slots__ = ("request_id", "name", "definition", "candidates", "sheets")
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    DEFINITION_FIELD_NUMBER: _ClassVar[int]
    CANDIDATES_FIELD_NUMBER: _ClassVar[int]
    SHEETS_FIELD_NUMBER: _ClassVar[int]
    request_id: str
    name: str
    definition: _study_pb2.Definition
    candidates: _space_pb2.Candidates
    sheets: Sheets
    def __init__(self, request_id: _Optional[str] = ..., name: _Optional[str] = ..., definition: _Optional[_Union[_study_pb2.Definition, _Mapping]] = ..., candidates: _Optional[_Union[_space_pb2.Candidates, _Mapping]] = ..., sheets: _Optional[_Union[Sheets, _Mapping]] = ...) -> None: ...

class Sheets(_message.Message):
    __slots__ = ("candidates", "descriptors")
    class DescriptorsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: bytes
        def __init__(self, key: _Optional[str] = ..., value: _Optional[bytes] = ...) -> None: ...
    CANDIDATES_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTORS_FIELD_NUMBER: _ClassVar[int]
    candidates: bytes
    descriptors: _containers.ScalarMap[str, bytes]
    def __init__(self, candidates: _Optional[bytes] = ..., descriptors: _Optional[_Mapping[str, bytes]] = ...) -> None: ...

class CreateStudyResponse(_message.Message):
    __slots__ = ("study", "notices")
    STUDY_FIELD_NUMBER: _ClassVar[int]
    NOTICES_FIELD_NUMBER: _ClassVar[int]
    study: _study_pb2.Study
    notices: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, study: _Optional[_Union[_study_pb2.Study, _Mapping]] = ..., notices: _Optional[_Iterable[str]] = ...) -> None: ...

class ListRelatedRequest(_message.Message):
    __slots__ = ("study",)
    STUDY_FIELD_NUMBER: _ClassVar[int]
    study: str
    def __init__(self, study: _Optional[str] = ...) -> None: ...

class ListRelatedResponse(_message.Message):
    __slots__ = ("names",)
    NAMES_FIELD_NUMBER: _ClassVar[int]
    names: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, names: _Optional[_Iterable[str]] = ...) -> None: ...

class GetStudyRequest(_message.Message):
    __slots__ = ("study",)
    STUDY_FIELD_NUMBER: _ClassVar[int]
    study: str
    def __init__(self, study: _Optional[str] = ...) -> None: ...

class GetStudyResponse(_message.Message):
    __slots__ = ("study",)
    STUDY_FIELD_NUMBER: _ClassVar[int]
    study: _study_pb2.Study
    def __init__(self, study: _Optional[_Union[_study_pb2.Study, _Mapping]] = ...) -> None: ...

class ListStudiesRequest(_message.Message):
    __slots__ = ("page_size", "page_token", "search", "tag", "owner", "order_by")
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    SEARCH_FIELD_NUMBER: _ClassVar[int]
    TAG_FIELD_NUMBER: _ClassVar[int]
    OWNER_FIELD_NUMBER: _ClassVar[int]
    ORDER_BY_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    search: str
    tag: str
    owner: str
    order_by: str
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., search: _Optional[str] = ..., tag: _Optional[str] = ..., owner: _Optional[str] = ..., order_by: _Optional[str] = ...) -> None: ...

class ListStudiesResponse(_message.Message):
    __slots__ = ("studies", "next_page_token")
    STUDIES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    studies: _containers.RepeatedCompositeFieldContainer[_study_pb2.Study]
    next_page_token: str
    def __init__(self, studies: _Optional[_Iterable[_Union[_study_pb2.Study, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class DeleteStudyRequest(_message.Message):
    __slots__ = ("request_id", "study")
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    STUDY_FIELD_NUMBER: _ClassVar[int]
    request_id: str
    study: str
    def __init__(self, request_id: _Optional[str] = ..., study: _Optional[str] = ...) -> None: ...

class DeleteStudyResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class AskRequest(_message.Message):
    __slots__ = ("request_id", "study", "count", "fixed", "same", "key", "lease", "repeat")
    class FixedEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _space_pb2.Value
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_space_pb2.Value, _Mapping]] = ...) -> None: ...
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    STUDY_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    FIXED_FIELD_NUMBER: _ClassVar[int]
    SAME_FIELD_NUMBER: _ClassVar[int]
    KEY_FIELD_NUMBER: _ClassVar[int]
    LEASE_FIELD_NUMBER: _ClassVar[int]
    REPEAT_FIELD_NUMBER: _ClassVar[int]
    request_id: str
    study: str
    count: int
    fixed: _containers.MessageMap[str, _space_pb2.Value]
    same: _containers.RepeatedScalarFieldContainer[str]
    key: str
    lease: float
    repeat: int
    def __init__(self, request_id: _Optional[str] = ..., study: _Optional[str] = ..., count: _Optional[int] = ..., fixed: _Optional[_Mapping[str, _space_pb2.Value]] = ..., same: _Optional[_Iterable[str]] = ..., key: _Optional[str] = ..., lease: _Optional[float] = ..., repeat: _Optional[int] = ...) -> None: ...

class AskResponse(_message.Message):
    __slots__ = ("trials",)
    TRIALS_FIELD_NUMBER: _ClassVar[int]
    trials: _containers.RepeatedCompositeFieldContainer[_study_pb2.Trial]
    def __init__(self, trials: _Optional[_Iterable[_Union[_study_pb2.Trial, _Mapping]]] = ...) -> None: ...

class TellRequest(_message.Message):
    __slots__ = ("request_id", "study", "trial", "result", "params", "note", "attrs")
    class ParamsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _space_pb2.Value
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_space_pb2.Value, _Mapping]] = ...) -> None: ...
    class AttrsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _space_pb2.Value
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_space_pb2.Value, _Mapping]] = ...) -> None: ...
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    STUDY_FIELD_NUMBER: _ClassVar[int]
    TRIAL_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    PARAMS_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    ATTRS_FIELD_NUMBER: _ClassVar[int]
    request_id: str
    study: str
    trial: int
    result: _study_pb2.Result
    params: _containers.MessageMap[str, _space_pb2.Value]
    note: str
    attrs: _containers.MessageMap[str, _space_pb2.Value]
    def __init__(self, request_id: _Optional[str] = ..., study: _Optional[str] = ..., trial: _Optional[int] = ..., result: _Optional[_Union[_study_pb2.Result, _Mapping]] = ..., params: _Optional[_Mapping[str, _space_pb2.Value]] = ..., note: _Optional[str] = ..., attrs: _Optional[_Mapping[str, _space_pb2.Value]] = ...) -> None: ...

class TellResponse(_message.Message):
    __slots__ = ("trial",)
    TRIAL_FIELD_NUMBER: _ClassVar[int]
    trial: _study_pb2.Trial
    def __init__(self, trial: _Optional[_Union[_study_pb2.Trial, _Mapping]] = ...) -> None: ...

class FailRequest(_message.Message):
    __slots__ = ("request_id", "study", "trial", "reason")
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    STUDY_FIELD_NUMBER: _ClassVar[int]
    TRIAL_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    request_id: str
    study: str
    trial: int
    reason: str
    def __init__(self, request_id: _Optional[str] = ..., study: _Optional[str] = ..., trial: _Optional[int] = ..., reason: _Optional[str] = ...) -> None: ...

class FailResponse(_message.Message):
    __slots__ = ("trial",)
    TRIAL_FIELD_NUMBER: _ClassVar[int]
    trial: _study_pb2.Trial
    def __init__(self, trial: _Optional[_Union[_study_pb2.Trial, _Mapping]] = ...) -> None: ...

class CancelRequest(_message.Message):
    __slots__ = ("request_id", "study", "trial", "retry", "reason", "even_if_failed", "skip")
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    STUDY_FIELD_NUMBER: _ClassVar[int]
    TRIAL_FIELD_NUMBER: _ClassVar[int]
    RETRY_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    EVEN_IF_FAILED_FIELD_NUMBER: _ClassVar[int]
    SKIP_FIELD_NUMBER: _ClassVar[int]
    request_id: str
    study: str
    trial: int
    retry: bool
    reason: str
    even_if_failed: bool
    skip: bool
    def __init__(self, request_id: _Optional[str] = ..., study: _Optional[str] = ..., trial: _Optional[int] = ..., retry: bool = ..., reason: _Optional[str] = ..., even_if_failed: bool = ..., skip: bool = ...) -> None: ...

class CancelResponse(_message.Message):
    __slots__ = ("trial",)
    TRIAL_FIELD_NUMBER: _ClassVar[int]
    trial: _study_pb2.Trial
    def __init__(self, trial: _Optional[_Union[_study_pb2.Trial, _Mapping]] = ...) -> None: ...

class AddTrialsRequest(_message.Message):
    __slots__ = ("request_id", "study", "rows")
    class Row(_message.Message):
        __slots__ = ("params", "result", "attrs")
        class ParamsEntry(_message.Message):
            __slots__ = ("key", "value")
            KEY_FIELD_NUMBER: _ClassVar[int]
            VALUE_FIELD_NUMBER: _ClassVar[int]
            key: str
            value: _space_pb2.Value
            def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_space_pb2.Value, _Mapping]] = ...) -> None: ...
        class AttrsEntry(_message.Message):
            __slots__ = ("key", "value")
            KEY_FIELD_NUMBER: _ClassVar[int]
            VALUE_FIELD_NUMBER: _ClassVar[int]
            key: str
            value: _space_pb2.Value
            def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_space_pb2.Value, _Mapping]] = ...) -> None: ...
        PARAMS_FIELD_NUMBER: _ClassVar[int]
        RESULT_FIELD_NUMBER: _ClassVar[int]
        ATTRS_FIELD_NUMBER: _ClassVar[int]
        params: _containers.MessageMap[str, _space_pb2.Value]
        result: _study_pb2.Result
        attrs: _containers.MessageMap[str, _space_pb2.Value]
        def __init__(self, params: _Optional[_Mapping[str, _space_pb2.Value]] = ..., result: _Optional[_Union[_study_pb2.Result, _Mapping]] = ..., attrs: _Optional[_Mapping[str, _space_pb2.Value]] = ...) -> None: ...
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    STUDY_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    request_id: str
    study: str
    rows: _containers.RepeatedCompositeFieldContainer[AddTrialsRequest.Row]
    def __init__(self, request_id: _Optional[str] = ..., study: _Optional[str] = ..., rows: _Optional[_Iterable[_Union[AddTrialsRequest.Row, _Mapping]]] = ...) -> None: ...

class AddTrialsResponse(_message.Message):
    __slots__ = ("first_number",)
    FIRST_NUMBER_FIELD_NUMBER: _ClassVar[int]
    first_number: int
    def __init__(self, first_number: _Optional[int] = ...) -> None: ...

class EnqueueRequest(_message.Message):
    __slots__ = ("request_id", "study", "params")
    class ParamsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _space_pb2.Value
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_space_pb2.Value, _Mapping]] = ...) -> None: ...
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    STUDY_FIELD_NUMBER: _ClassVar[int]
    PARAMS_FIELD_NUMBER: _ClassVar[int]
    request_id: str
    study: str
    params: _containers.MessageMap[str, _space_pb2.Value]
    def __init__(self, request_id: _Optional[str] = ..., study: _Optional[str] = ..., params: _Optional[_Mapping[str, _space_pb2.Value]] = ...) -> None: ...

class EnqueueResponse(_message.Message):
    __slots__ = ("trial",)
    TRIAL_FIELD_NUMBER: _ClassVar[int]
    trial: _study_pb2.Trial
    def __init__(self, trial: _Optional[_Union[_study_pb2.Trial, _Mapping]] = ...) -> None: ...

class GetTrialRequest(_message.Message):
    __slots__ = ("study", "trial")
    STUDY_FIELD_NUMBER: _ClassVar[int]
    TRIAL_FIELD_NUMBER: _ClassVar[int]
    study: str
    trial: int
    def __init__(self, study: _Optional[str] = ..., trial: _Optional[int] = ...) -> None: ...

class GetTrialResponse(_message.Message):
    __slots__ = ("trial", "expire_time")
    TRIAL_FIELD_NUMBER: _ClassVar[int]
    EXPIRE_TIME_FIELD_NUMBER: _ClassVar[int]
    trial: _study_pb2.Trial
    expire_time: _timestamp_pb2.Timestamp
    def __init__(self, trial: _Optional[_Union[_study_pb2.Trial, _Mapping]] = ..., expire_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class ListTrialsRequest(_message.Message):
    __slots__ = ("study", "state", "after", "page_size", "page_token", "tag", "order_by", "attrs")
    class AttrsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _space_pb2.Value
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_space_pb2.Value, _Mapping]] = ...) -> None: ...
    STUDY_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    TAG_FIELD_NUMBER: _ClassVar[int]
    ORDER_BY_FIELD_NUMBER: _ClassVar[int]
    ATTRS_FIELD_NUMBER: _ClassVar[int]
    study: str
    state: _study_pb2.State
    after: int
    page_size: int
    page_token: str
    tag: str
    order_by: str
    attrs: _containers.MessageMap[str, _space_pb2.Value]
    def __init__(self, study: _Optional[str] = ..., state: _Optional[_Union[_study_pb2.State, str]] = ..., after: _Optional[int] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., tag: _Optional[str] = ..., order_by: _Optional[str] = ..., attrs: _Optional[_Mapping[str, _space_pb2.Value]] = ...) -> None: ...

class ListTrialsResponse(_message.Message):
    __slots__ = ("trials", "next_page_token")
    TRIALS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    trials: _containers.RepeatedCompositeFieldContainer[_study_pb2.Trial]
    next_page_token: str
    def __init__(self, trials: _Optional[_Iterable[_Union[_study_pb2.Trial, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class GetBestRequest(_message.Message):
    __slots__ = ("study", "metric")
    STUDY_FIELD_NUMBER: _ClassVar[int]
    METRIC_FIELD_NUMBER: _ClassVar[int]
    study: str
    metric: str
    def __init__(self, study: _Optional[str] = ..., metric: _Optional[str] = ...) -> None: ...

class GetBestResponse(_message.Message):
    __slots__ = ("trial",)
    TRIAL_FIELD_NUMBER: _ClassVar[int]
    trial: _study_pb2.Trial
    def __init__(self, trial: _Optional[_Union[_study_pb2.Trial, _Mapping]] = ...) -> None: ...

class PredictRequest(_message.Message):
    __slots__ = ("study", "points")
    STUDY_FIELD_NUMBER: _ClassVar[int]
    POINTS_FIELD_NUMBER: _ClassVar[int]
    study: str
    points: _containers.RepeatedCompositeFieldContainer[_study_pb2.Point]
    def __init__(self, study: _Optional[str] = ..., points: _Optional[_Iterable[_Union[_study_pb2.Point, _Mapping]]] = ...) -> None: ...

class PredictResponse(_message.Message):
    __slots__ = ("predictions",)
    PREDICTIONS_FIELD_NUMBER: _ClassVar[int]
    predictions: _containers.RepeatedCompositeFieldContainer[_study_pb2.Prediction]
    def __init__(self, predictions: _Optional[_Iterable[_Union[_study_pb2.Prediction, _Mapping]]] = ...) -> None: ...

class UpdateStudyRequest(_message.Message):
    __slots__ = ("request_id", "study", "definition", "update_mask", "candidates", "backfill", "sheets", "dry_run")
    class BackfillEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _space_pb2.Value
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_space_pb2.Value, _Mapping]] = ...) -> None: ...
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    STUDY_FIELD_NUMBER: _ClassVar[int]
    DEFINITION_FIELD_NUMBER: _ClassVar[int]
    UPDATE_MASK_FIELD_NUMBER: _ClassVar[int]
    CANDIDATES_FIELD_NUMBER: _ClassVar[int]
    BACKFILL_FIELD_NUMBER: _ClassVar[int]
    SHEETS_FIELD_NUMBER: _ClassVar[int]
    DRY_RUN_FIELD_NUMBER: _ClassVar[int]
    request_id: str
    study: str
    definition: _study_pb2.Definition
    update_mask: _field_mask_pb2.FieldMask
    candidates: _space_pb2.Candidates
    backfill: _containers.MessageMap[str, _space_pb2.Value]
    sheets: Sheets
    dry_run: bool
    def __init__(self, request_id: _Optional[str] = ..., study: _Optional[str] = ..., definition: _Optional[_Union[_study_pb2.Definition, _Mapping]] = ..., update_mask: _Optional[_Union[_field_mask_pb2.FieldMask, _Mapping]] = ..., candidates: _Optional[_Union[_space_pb2.Candidates, _Mapping]] = ..., backfill: _Optional[_Mapping[str, _space_pb2.Value]] = ..., sheets: _Optional[_Union[Sheets, _Mapping]] = ..., dry_run: bool = ...) -> None: ...

class UpdateStudyResponse(_message.Message):
    __slots__ = ("study", "effects")
    STUDY_FIELD_NUMBER: _ClassVar[int]
    EFFECTS_FIELD_NUMBER: _ClassVar[int]
    study: _study_pb2.Study
    effects: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, study: _Optional[_Union[_study_pb2.Study, _Mapping]] = ..., effects: _Optional[_Iterable[str]] = ...) -> None: ...

class UpdateSpaceRequest(_message.Message):
    __slots__ = ("request_id", "study", "parameters", "backfill")
    class BackfillEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _space_pb2.Value
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_space_pb2.Value, _Mapping]] = ...) -> None: ...
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    STUDY_FIELD_NUMBER: _ClassVar[int]
    PARAMETERS_FIELD_NUMBER: _ClassVar[int]
    BACKFILL_FIELD_NUMBER: _ClassVar[int]
    request_id: str
    study: str
    parameters: _containers.RepeatedCompositeFieldContainer[_space_pb2.Parameter]
    backfill: _containers.MessageMap[str, _space_pb2.Value]
    def __init__(self, request_id: _Optional[str] = ..., study: _Optional[str] = ..., parameters: _Optional[_Iterable[_Union[_space_pb2.Parameter, _Mapping]]] = ..., backfill: _Optional[_Mapping[str, _space_pb2.Value]] = ...) -> None: ...

class UpdateSpaceResponse(_message.Message):
    __slots__ = ("study",)
    STUDY_FIELD_NUMBER: _ClassVar[int]
    study: _study_pb2.Study
    def __init__(self, study: _Optional[_Union[_study_pb2.Study, _Mapping]] = ...) -> None: ...

class ListEventsRequest(_message.Message):
    __slots__ = ("study", "after", "page_size", "page_token", "wait")
    STUDY_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    WAIT_FIELD_NUMBER: _ClassVar[int]
    study: str
    after: int
    page_size: int
    page_token: str
    wait: float
    def __init__(self, study: _Optional[str] = ..., after: _Optional[int] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., wait: _Optional[float] = ...) -> None: ...

class ListEventsResponse(_message.Message):
    __slots__ = ("events", "next_page_token")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[_study_pb2.Event]
    next_page_token: str
    def __init__(self, events: _Optional[_Iterable[_Union[_study_pb2.Event, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class HeartbeatRequest(_message.Message):
    __slots__ = ("study", "trial", "attrs")
    class AttrsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _space_pb2.Value
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_space_pb2.Value, _Mapping]] = ...) -> None: ...
    STUDY_FIELD_NUMBER: _ClassVar[int]
    TRIAL_FIELD_NUMBER: _ClassVar[int]
    ATTRS_FIELD_NUMBER: _ClassVar[int]
    study: str
    trial: int
    attrs: _containers.MessageMap[str, _space_pb2.Value]
    def __init__(self, study: _Optional[str] = ..., trial: _Optional[int] = ..., attrs: _Optional[_Mapping[str, _space_pb2.Value]] = ...) -> None: ...

class HeartbeatResponse(_message.Message):
    __slots__ = ("trial", "cut_short")
    TRIAL_FIELD_NUMBER: _ClassVar[int]
    CUT_SHORT_FIELD_NUMBER: _ClassVar[int]
    trial: _study_pb2.Trial
    cut_short: bool
    def __init__(self, trial: _Optional[_Union[_study_pb2.Trial, _Mapping]] = ..., cut_short: bool = ...) -> None: ...

class ReportRequest(_message.Message):
    __slots__ = ("study", "trial", "step", "value")
    STUDY_FIELD_NUMBER: _ClassVar[int]
    TRIAL_FIELD_NUMBER: _ClassVar[int]
    STEP_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    study: str
    trial: int
    step: float
    value: float
    def __init__(self, study: _Optional[str] = ..., trial: _Optional[int] = ..., step: _Optional[float] = ..., value: _Optional[float] = ...) -> None: ...

class ReportResponse(_message.Message):
    __slots__ = ("stop",)
    STOP_FIELD_NUMBER: _ClassVar[int]
    stop: bool
    def __init__(self, stop: bool = ...) -> None: ...

class StopRequest(_message.Message):
    __slots__ = ("request_id", "study", "trial")
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    STUDY_FIELD_NUMBER: _ClassVar[int]
    TRIAL_FIELD_NUMBER: _ClassVar[int]
    request_id: str
    study: str
    trial: int
    def __init__(self, request_id: _Optional[str] = ..., study: _Optional[str] = ..., trial: _Optional[int] = ...) -> None: ...

class StopResponse(_message.Message):
    __slots__ = ("trial",)
    TRIAL_FIELD_NUMBER: _ClassVar[int]
    trial: _study_pb2.Trial
    def __init__(self, trial: _Optional[_Union[_study_pb2.Trial, _Mapping]] = ...) -> None: ...

class CorrectRequest(_message.Message):
    __slots__ = ("request_id", "study", "trial", "result", "params", "reason")
    class ParamsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _space_pb2.Value
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_space_pb2.Value, _Mapping]] = ...) -> None: ...
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    STUDY_FIELD_NUMBER: _ClassVar[int]
    TRIAL_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    PARAMS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    request_id: str
    study: str
    trial: int
    result: _study_pb2.Result
    params: _containers.MessageMap[str, _space_pb2.Value]
    reason: str
    def __init__(self, request_id: _Optional[str] = ..., study: _Optional[str] = ..., trial: _Optional[int] = ..., result: _Optional[_Union[_study_pb2.Result, _Mapping]] = ..., params: _Optional[_Mapping[str, _space_pb2.Value]] = ..., reason: _Optional[str] = ...) -> None: ...

class CorrectResponse(_message.Message):
    __slots__ = ("trial",)
    TRIAL_FIELD_NUMBER: _ClassVar[int]
    trial: _study_pb2.Trial
    def __init__(self, trial: _Optional[_Union[_study_pb2.Trial, _Mapping]] = ...) -> None: ...

class ExcludeRequest(_message.Message):
    __slots__ = ("request_id", "study", "trial", "reason")
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    STUDY_FIELD_NUMBER: _ClassVar[int]
    TRIAL_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    request_id: str
    study: str
    trial: int
    reason: str
    def __init__(self, request_id: _Optional[str] = ..., study: _Optional[str] = ..., trial: _Optional[int] = ..., reason: _Optional[str] = ...) -> None: ...

class ExcludeResponse(_message.Message):
    __slots__ = ("trial",)
    TRIAL_FIELD_NUMBER: _ClassVar[int]
    trial: _study_pb2.Trial
    def __init__(self, trial: _Optional[_Union[_study_pb2.Trial, _Mapping]] = ...) -> None: ...

class IncludeRequest(_message.Message):
    __slots__ = ("request_id", "study", "trial")
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    STUDY_FIELD_NUMBER: _ClassVar[int]
    TRIAL_FIELD_NUMBER: _ClassVar[int]
    request_id: str
    study: str
    trial: int
    def __init__(self, request_id: _Optional[str] = ..., study: _Optional[str] = ..., trial: _Optional[int] = ...) -> None: ...

class IncludeResponse(_message.Message):
    __slots__ = ("trial",)
    TRIAL_FIELD_NUMBER: _ClassVar[int]
    trial: _study_pb2.Trial
    def __init__(self, trial: _Optional[_Union[_study_pb2.Trial, _Mapping]] = ...) -> None: ...

class ListParetoRequest(_message.Message):
    __slots__ = ("study", "page_size", "page_token")
    STUDY_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    study: str
    page_size: int
    page_token: str
    def __init__(self, study: _Optional[str] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListParetoResponse(_message.Message):
    __slots__ = ("trials", "next_page_token")
    TRIALS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    trials: _containers.RepeatedCompositeFieldContainer[_study_pb2.Trial]
    next_page_token: str
    def __init__(self, trials: _Optional[_Iterable[_Union[_study_pb2.Trial, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class RecommendRequest(_message.Message):
    __slots__ = ("study", "metric", "fixed")
    class FixedEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _space_pb2.Value
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_space_pb2.Value, _Mapping]] = ...) -> None: ...
    STUDY_FIELD_NUMBER: _ClassVar[int]
    METRIC_FIELD_NUMBER: _ClassVar[int]
    FIXED_FIELD_NUMBER: _ClassVar[int]
    study: str
    metric: str
    fixed: _containers.MessageMap[str, _space_pb2.Value]
    def __init__(self, study: _Optional[str] = ..., metric: _Optional[str] = ..., fixed: _Optional[_Mapping[str, _space_pb2.Value]] = ...) -> None: ...

class RecommendResponse(_message.Message):
    __slots__ = ("prediction",)
    PREDICTION_FIELD_NUMBER: _ClassVar[int]
    prediction: _study_pb2.Prediction
    def __init__(self, prediction: _Optional[_Union[_study_pb2.Prediction, _Mapping]] = ...) -> None: ...

class GetImportancesRequest(_message.Message):
    __slots__ = ("study", "metric")
    STUDY_FIELD_NUMBER: _ClassVar[int]
    METRIC_FIELD_NUMBER: _ClassVar[int]
    study: str
    metric: str
    def __init__(self, study: _Optional[str] = ..., metric: _Optional[str] = ...) -> None: ...

class GetImportancesResponse(_message.Message):
    __slots__ = ("shares", "estimates")
    class SharesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    class EstimatesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _study_pb2.Estimate
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_study_pb2.Estimate, _Mapping]] = ...) -> None: ...
    SHARES_FIELD_NUMBER: _ClassVar[int]
    ESTIMATES_FIELD_NUMBER: _ClassVar[int]
    shares: _containers.ScalarMap[str, float]
    estimates: _containers.MessageMap[str, _study_pb2.Estimate]
    def __init__(self, shares: _Optional[_Mapping[str, float]] = ..., estimates: _Optional[_Mapping[str, _study_pb2.Estimate]] = ...) -> None: ...

class GetAdviceRequest(_message.Message):
    __slots__ = ("study",)
    STUDY_FIELD_NUMBER: _ClassVar[int]
    study: str
    def __init__(self, study: _Optional[str] = ...) -> None: ...

class GetAdviceResponse(_message.Message):
    __slots__ = ("stop", "reason")
    STOP_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    stop: bool
    reason: str
    def __init__(self, stop: bool = ..., reason: _Optional[str] = ...) -> None: ...

class CheckModelRequest(_message.Message):
    __slots__ = ("study", "metric")
    STUDY_FIELD_NUMBER: _ClassVar[int]
    METRIC_FIELD_NUMBER: _ClassVar[int]
    study: str
    metric: str
    def __init__(self, study: _Optional[str] = ..., metric: _Optional[str] = ...) -> None: ...

class CheckModelResponse(_message.Message):
    __slots__ = ("checks",)
    CHECKS_FIELD_NUMBER: _ClassVar[int]
    checks: _containers.RepeatedCompositeFieldContainer[_study_pb2.Check]
    def __init__(self, checks: _Optional[_Iterable[_Union[_study_pb2.Check, _Mapping]]] = ...) -> None: ...

class AnnotateRequest(_message.Message):
    __slots__ = ("request_id", "study", "trial", "tags", "note", "update_mask", "attrs")
    class AttrsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _space_pb2.Value
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_space_pb2.Value, _Mapping]] = ...) -> None: ...
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    STUDY_FIELD_NUMBER: _ClassVar[int]
    TRIAL_FIELD_NUMBER: _ClassVar[int]
    TAGS_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    UPDATE_MASK_FIELD_NUMBER: _ClassVar[int]
    ATTRS_FIELD_NUMBER: _ClassVar[int]
    request_id: str
    study: str
    trial: int
    tags: _containers.RepeatedScalarFieldContainer[str]
    note: str
    update_mask: _field_mask_pb2.FieldMask
    attrs: _containers.MessageMap[str, _space_pb2.Value]
    def __init__(self, request_id: _Optional[str] = ..., study: _Optional[str] = ..., trial: _Optional[int] = ..., tags: _Optional[_Iterable[str]] = ..., note: _Optional[str] = ..., update_mask: _Optional[_Union[_field_mask_pb2.FieldMask, _Mapping]] = ..., attrs: _Optional[_Mapping[str, _space_pb2.Value]] = ...) -> None: ...

class AnnotateResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ShareRequest(_message.Message):
    __slots__ = ("request_id", "study", "user", "role")
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    STUDY_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    ROLE_FIELD_NUMBER: _ClassVar[int]
    request_id: str
    study: str
    user: str
    role: _access_pb2.Role
    def __init__(self, request_id: _Optional[str] = ..., study: _Optional[str] = ..., user: _Optional[str] = ..., role: _Optional[_Union[_access_pb2.Role, str]] = ...) -> None: ...

class ShareResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ListSharesRequest(_message.Message):
    __slots__ = ("study",)
    STUDY_FIELD_NUMBER: _ClassVar[int]
    study: str
    def __init__(self, study: _Optional[str] = ...) -> None: ...

class ListSharesResponse(_message.Message):
    __slots__ = ("roles",)
    class RolesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _access_pb2.Role
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_access_pb2.Role, str]] = ...) -> None: ...
    ROLES_FIELD_NUMBER: _ClassVar[int]
    roles: _containers.ScalarMap[str, _access_pb2.Role]
    def __init__(self, roles: _Optional[_Mapping[str, _access_pb2.Role]] = ...) -> None: ...

class CreateUserRequest(_message.Message):
    __slots__ = ("request_id", "name")
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    request_id: str
    name: str
    def __init__(self, request_id: _Optional[str] = ..., name: _Optional[str] = ...) -> None: ...

class CreateUserResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ListUsersRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ListUsersResponse(_message.Message):
    __slots__ = ("names", "caller")
    NAMES_FIELD_NUMBER: _ClassVar[int]
    CALLER_FIELD_NUMBER: _ClassVar[int]
    names: _containers.RepeatedScalarFieldContainer[str]
    caller: str
    def __init__(self, names: _Optional[_Iterable[str]] = ..., caller: _Optional[str] = ...) -> None: ...

class CreateTokenRequest(_message.Message):
    __slots__ = ("request_id", "user", "only_study", "role", "lifetime", "label", "sign_in")
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    ONLY_STUDY_FIELD_NUMBER: _ClassVar[int]
    ROLE_FIELD_NUMBER: _ClassVar[int]
    LIFETIME_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    SIGN_IN_FIELD_NUMBER: _ClassVar[int]
    request_id: str
    user: str
    only_study: str
    role: _access_pb2.Role
    lifetime: float
    label: str
    sign_in: bool
    def __init__(self, request_id: _Optional[str] = ..., user: _Optional[str] = ..., only_study: _Optional[str] = ..., role: _Optional[_Union[_access_pb2.Role, str]] = ..., lifetime: _Optional[float] = ..., label: _Optional[str] = ..., sign_in: bool = ...) -> None: ...

class CreateTokenResponse(_message.Message):
    __slots__ = ("token", "secret", "link")
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    SECRET_FIELD_NUMBER: _ClassVar[int]
    LINK_FIELD_NUMBER: _ClassVar[int]
    token: _access_pb2.Token
    secret: str
    link: str
    def __init__(self, token: _Optional[_Union[_access_pb2.Token, _Mapping]] = ..., secret: _Optional[str] = ..., link: _Optional[str] = ...) -> None: ...

class ListTokensRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ListTokensResponse(_message.Message):
    __slots__ = ("tokens",)
    TOKENS_FIELD_NUMBER: _ClassVar[int]
    tokens: _containers.RepeatedCompositeFieldContainer[_access_pb2.Token]
    def __init__(self, tokens: _Optional[_Iterable[_Union[_access_pb2.Token, _Mapping]]] = ...) -> None: ...

class RevokeTokenRequest(_message.Message):
    __slots__ = ("request_id", "id", "sign_out")
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    SIGN_OUT_FIELD_NUMBER: _ClassVar[int]
    request_id: str
    id: str
    sign_out: bool
    def __init__(self, request_id: _Optional[str] = ..., id: _Optional[str] = ..., sign_out: bool = ...) -> None: ...

class RevokeTokenResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ListReportsRequest(_message.Message):
    __slots__ = ("study", "trials")
    STUDY_FIELD_NUMBER: _ClassVar[int]
    TRIALS_FIELD_NUMBER: _ClassVar[int]
    study: str
    trials: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, study: _Optional[str] = ..., trials: _Optional[_Iterable[int]] = ...) -> None: ...

class ListReportsResponse(_message.Message):
    __slots__ = ("reports",)
    REPORTS_FIELD_NUMBER: _ClassVar[int]
    reports: _containers.RepeatedCompositeFieldContainer[_study_pb2.Report]
    def __init__(self, reports: _Optional[_Iterable[_Union[_study_pb2.Report, _Mapping]]] = ...) -> None: ...

class ImportTableRequest(_message.Message):
    __slots__ = ("request_id", "name", "content", "minimize", "maximize", "track", "ignore", "sheet", "decimal", "percent", "correct", "dry_run", "encoding", "vary", "rename", "definition")
    class RenameEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    CONTENT_FIELD_NUMBER: _ClassVar[int]
    MINIMIZE_FIELD_NUMBER: _ClassVar[int]
    MAXIMIZE_FIELD_NUMBER: _ClassVar[int]
    TRACK_FIELD_NUMBER: _ClassVar[int]
    IGNORE_FIELD_NUMBER: _ClassVar[int]
    SHEET_FIELD_NUMBER: _ClassVar[int]
    DECIMAL_FIELD_NUMBER: _ClassVar[int]
    PERCENT_FIELD_NUMBER: _ClassVar[int]
    CORRECT_FIELD_NUMBER: _ClassVar[int]
    DRY_RUN_FIELD_NUMBER: _ClassVar[int]
    ENCODING_FIELD_NUMBER: _ClassVar[int]
    VARY_FIELD_NUMBER: _ClassVar[int]
    RENAME_FIELD_NUMBER: _ClassVar[int]
    DEFINITION_FIELD_NUMBER: _ClassVar[int]
    request_id: str
    name: str
    content: bytes
    minimize: _containers.RepeatedScalarFieldContainer[str]
    maximize: _containers.RepeatedScalarFieldContainer[str]
    track: _containers.RepeatedScalarFieldContainer[str]
    ignore: _containers.RepeatedScalarFieldContainer[str]
    sheet: str
    decimal: str
    percent: str
    correct: str
    dry_run: bool
    encoding: str
    vary: _containers.RepeatedScalarFieldContainer[str]
    rename: _containers.ScalarMap[str, str]
    definition: _study_pb2.Definition
    def __init__(self, request_id: _Optional[str] = ..., name: _Optional[str] = ..., content: _Optional[bytes] = ..., minimize: _Optional[_Iterable[str]] = ..., maximize: _Optional[_Iterable[str]] = ..., track: _Optional[_Iterable[str]] = ..., ignore: _Optional[_Iterable[str]] = ..., sheet: _Optional[str] = ..., decimal: _Optional[str] = ..., percent: _Optional[str] = ..., correct: _Optional[str] = ..., dry_run: bool = ..., encoding: _Optional[str] = ..., vary: _Optional[_Iterable[str]] = ..., rename: _Optional[_Mapping[str, str]] = ..., definition: _Optional[_Union[_study_pb2.Definition, _Mapping]] = ...) -> None: ...

class ImportTableResponse(_message.Message):
    __slots__ = ("study", "created", "added", "told", "corrected", "unchanged", "notices")
    STUDY_FIELD_NUMBER: _ClassVar[int]
    CREATED_FIELD_NUMBER: _ClassVar[int]
    ADDED_FIELD_NUMBER: _ClassVar[int]
    TOLD_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    UNCHANGED_FIELD_NUMBER: _ClassVar[int]
    NOTICES_FIELD_NUMBER: _ClassVar[int]
    study: _study_pb2.Study
    created: bool
    added: int
    told: int
    corrected: int
    unchanged: int
    notices: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, study: _Optional[_Union[_study_pb2.Study, _Mapping]] = ..., created: bool = ..., added: _Optional[int] = ..., told: _Optional[int] = ..., corrected: _Optional[int] = ..., unchanged: _Optional[int] = ..., notices: _Optional[_Iterable[str]] = ...) -> None: ...

class ExportTableRequest(_message.Message):
    __slots__ = ("study", "format", "trials")
    STUDY_FIELD_NUMBER: _ClassVar[int]
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    TRIALS_FIELD_NUMBER: _ClassVar[int]
    study: str
    format: str
    trials: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, study: _Optional[str] = ..., format: _Optional[str] = ..., trials: _Optional[_Iterable[int]] = ...) -> None: ...

class ExportTableResponse(_message.Message):
    __slots__ = ("content",)
    CONTENT_FIELD_NUMBER: _ClassVar[int]
    content: bytes
    def __init__(self, content: _Optional[bytes] = ...) -> None: ...

class ImportStudyRequest(_message.Message):
    __slots__ = ("request_id", "name", "archive", "more_follows", "draft")
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    ARCHIVE_FIELD_NUMBER: _ClassVar[int]
    MORE_FOLLOWS_FIELD_NUMBER: _ClassVar[int]
    DRAFT_FIELD_NUMBER: _ClassVar[int]
    request_id: str
    name: str
    archive: _study_pb2.Archive
    more_follows: bool
    draft: str
    def __init__(self, request_id: _Optional[str] = ..., name: _Optional[str] = ..., archive: _Optional[_Union[_study_pb2.Archive, _Mapping]] = ..., more_follows: bool = ..., draft: _Optional[str] = ...) -> None: ...

class ImportStudyResponse(_message.Message):
    __slots__ = ("study", "draft")
    STUDY_FIELD_NUMBER: _ClassVar[int]
    DRAFT_FIELD_NUMBER: _ClassVar[int]
    study: _study_pb2.Study
    draft: str
    def __init__(self, study: _Optional[_Union[_study_pb2.Study, _Mapping]] = ..., draft: _Optional[str] = ...) -> None: ...

class ExportStudyRequest(_message.Message):
    __slots__ = ("study",)
    STUDY_FIELD_NUMBER: _ClassVar[int]
    study: str
    def __init__(self, study: _Optional[str] = ...) -> None: ...

class ExportStudyResponse(_message.Message):
    __slots__ = ("archive",)
    ARCHIVE_FIELD_NUMBER: _ClassVar[int]
    archive: _study_pb2.Archive
    def __init__(self, archive: _Optional[_Union[_study_pb2.Archive, _Mapping]] = ...) -> None: ...

class LeaveStudyRequest(_message.Message):
    __slots__ = ("study",)
    STUDY_FIELD_NUMBER: _ClassVar[int]
    study: str
    def __init__(self, study: _Optional[str] = ...) -> None: ...

class LeaveStudyResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class GetProgressRequest(_message.Message):
    __slots__ = ("study", "metric")
    STUDY_FIELD_NUMBER: _ClassVar[int]
    METRIC_FIELD_NUMBER: _ClassVar[int]
    study: str
    metric: str
    def __init__(self, study: _Optional[str] = ..., metric: _Optional[str] = ...) -> None: ...

class GetProgressResponse(_message.Message):
    __slots__ = ("counts", "feasible", "infeasible", "records")
    class CountsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    COUNTS_FIELD_NUMBER: _ClassVar[int]
    FEASIBLE_FIELD_NUMBER: _ClassVar[int]
    INFEASIBLE_FIELD_NUMBER: _ClassVar[int]
    RECORDS_FIELD_NUMBER: _ClassVar[int]
    counts: _containers.ScalarMap[str, int]
    feasible: _views_pb2.Series
    infeasible: _views_pb2.Series
    records: _views_pb2.Series
    def __init__(self, counts: _Optional[_Mapping[str, int]] = ..., feasible: _Optional[_Union[_views_pb2.Series, _Mapping]] = ..., infeasible: _Optional[_Union[_views_pb2.Series, _Mapping]] = ..., records: _Optional[_Union[_views_pb2.Series, _Mapping]] = ...) -> None: ...

class GetSlicesRequest(_message.Message):
    __slots__ = ("study", "metric")
    STUDY_FIELD_NUMBER: _ClassVar[int]
    METRIC_FIELD_NUMBER: _ClassVar[int]
    study: str
    metric: str
    def __init__(self, study: _Optional[str] = ..., metric: _Optional[str] = ...) -> None: ...

class GetSlicesResponse(_message.Message):
    __slots__ = ("centre", "slices")
    class CentreEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _space_pb2.Value
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_space_pb2.Value, _Mapping]] = ...) -> None: ...
    CENTRE_FIELD_NUMBER: _ClassVar[int]
    SLICES_FIELD_NUMBER: _ClassVar[int]
    centre: _containers.MessageMap[str, _space_pb2.Value]
    slices: _containers.RepeatedCompositeFieldContainer[_views_pb2.Slice]
    def __init__(self, centre: _Optional[_Mapping[str, _space_pb2.Value]] = ..., slices: _Optional[_Iterable[_Union[_views_pb2.Slice, _Mapping]]] = ...) -> None: ...

class GetMapRequest(_message.Message):
    __slots__ = ("study", "metric", "x", "y")
    STUDY_FIELD_NUMBER: _ClassVar[int]
    METRIC_FIELD_NUMBER: _ClassVar[int]
    X_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    study: str
    metric: str
    x: str
    y: str
    def __init__(self, study: _Optional[str] = ..., metric: _Optional[str] = ..., x: _Optional[str] = ..., y: _Optional[str] = ...) -> None: ...

class GetMapResponse(_message.Message):
    __slots__ = ("x", "y", "median", "doubt")
    X_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    MEDIAN_FIELD_NUMBER: _ClassVar[int]
    DOUBT_FIELD_NUMBER: _ClassVar[int]
    x: _containers.RepeatedCompositeFieldContainer[_space_pb2.Value]
    y: _containers.RepeatedCompositeFieldContainer[_space_pb2.Value]
    median: _containers.RepeatedScalarFieldContainer[float]
    doubt: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, x: _Optional[_Iterable[_Union[_space_pb2.Value, _Mapping]]] = ..., y: _Optional[_Iterable[_Union[_space_pb2.Value, _Mapping]]] = ..., median: _Optional[_Iterable[float]] = ..., doubt: _Optional[_Iterable[float]] = ...) -> None: ...

class FindRelatedRequest(_message.Message):
    __slots__ = ("parameters",)
    PARAMETERS_FIELD_NUMBER: _ClassVar[int]
    parameters: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, parameters: _Optional[_Iterable[str]] = ...) -> None: ...

class FindRelatedResponse(_message.Message):
    __slots__ = ("names",)
    NAMES_FIELD_NUMBER: _ClassVar[int]
    names: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, names: _Optional[_Iterable[str]] = ...) -> None: ...

class RenameStudyRequest(_message.Message):
    __slots__ = ("request_id", "study", "name")
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    STUDY_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    request_id: str
    study: str
    name: str
    def __init__(self, request_id: _Optional[str] = ..., study: _Optional[str] = ..., name: _Optional[str] = ...) -> None: ...

class RenameStudyResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ListChangesRequest(_message.Message):
    __slots__ = ("study", "page_size", "page_token", "trial", "kinds")
    STUDY_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    TRIAL_FIELD_NUMBER: _ClassVar[int]
    KINDS_FIELD_NUMBER: _ClassVar[int]
    study: str
    page_size: int
    page_token: str
    trial: int
    kinds: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, study: _Optional[str] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., trial: _Optional[int] = ..., kinds: _Optional[_Iterable[str]] = ...) -> None: ...

class ListChangesResponse(_message.Message):
    __slots__ = ("changes", "next_page_token")
    class Change(_message.Message):
        __slots__ = ("event", "lines")
        EVENT_FIELD_NUMBER: _ClassVar[int]
        LINES_FIELD_NUMBER: _ClassVar[int]
        event: _study_pb2.Event
        lines: _containers.RepeatedScalarFieldContainer[str]
        def __init__(self, event: _Optional[_Union[_study_pb2.Event, _Mapping]] = ..., lines: _Optional[_Iterable[str]] = ...) -> None: ...
    CHANGES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    changes: _containers.RepeatedCompositeFieldContainer[ListChangesResponse.Change]
    next_page_token: str
    def __init__(self, changes: _Optional[_Iterable[_Union[ListChangesResponse.Change, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class TellManyRequest(_message.Message):
    __slots__ = ("request_id", "study", "rows")
    class Row(_message.Message):
        __slots__ = ("trial", "result", "params", "note")
        class ParamsEntry(_message.Message):
            __slots__ = ("key", "value")
            KEY_FIELD_NUMBER: _ClassVar[int]
            VALUE_FIELD_NUMBER: _ClassVar[int]
            key: str
            value: _space_pb2.Value
            def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_space_pb2.Value, _Mapping]] = ...) -> None: ...
        TRIAL_FIELD_NUMBER: _ClassVar[int]
        RESULT_FIELD_NUMBER: _ClassVar[int]
        PARAMS_FIELD_NUMBER: _ClassVar[int]
        NOTE_FIELD_NUMBER: _ClassVar[int]
        trial: int
        result: _study_pb2.Result
        params: _containers.MessageMap[str, _space_pb2.Value]
        note: str
        def __init__(self, trial: _Optional[int] = ..., result: _Optional[_Union[_study_pb2.Result, _Mapping]] = ..., params: _Optional[_Mapping[str, _space_pb2.Value]] = ..., note: _Optional[str] = ...) -> None: ...
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    STUDY_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    request_id: str
    study: str
    rows: _containers.RepeatedCompositeFieldContainer[TellManyRequest.Row]
    def __init__(self, request_id: _Optional[str] = ..., study: _Optional[str] = ..., rows: _Optional[_Iterable[_Union[TellManyRequest.Row, _Mapping]]] = ...) -> None: ...

class TellManyResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ReopenRequest(_message.Message):
    __slots__ = ("request_id", "study", "trials")
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    STUDY_FIELD_NUMBER: _ClassVar[int]
    TRIALS_FIELD_NUMBER: _ClassVar[int]
    request_id: str
    study: str
    trials: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, request_id: _Optional[str] = ..., study: _Optional[str] = ..., trials: _Optional[_Iterable[int]] = ...) -> None: ...

class ReopenResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ListColumnsRequest(_message.Message):
    __slots__ = ("content", "sheet", "encoding", "name")
    CONTENT_FIELD_NUMBER: _ClassVar[int]
    SHEET_FIELD_NUMBER: _ClassVar[int]
    ENCODING_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    content: bytes
    sheet: str
    encoding: str
    name: str
    def __init__(self, content: _Optional[bytes] = ..., sheet: _Optional[str] = ..., encoding: _Optional[str] = ..., name: _Optional[str] = ...) -> None: ...

class ListColumnsResponse(_message.Message):
    __slots__ = ("columns",)
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    columns: _containers.RepeatedCompositeFieldContainer[_presentation_pb2.SheetColumn]
    def __init__(self, columns: _Optional[_Iterable[_Union[_presentation_pb2.SheetColumn, _Mapping]]] = ...) -> None: ...

class ExportReportRequest(_message.Message):
    __slots__ = ("study",)
    STUDY_FIELD_NUMBER: _ClassVar[int]
    study: str
    def __init__(self, study: _Optional[str] = ...) -> None: ...

class ExportReportResponse(_message.Message):
    __slots__ = ("content",)
    CONTENT_FIELD_NUMBER: _ClassVar[int]
    content: bytes
    def __init__(self, content: _Optional[bytes] = ...) -> None: ...

class DrawResultsRequest(_message.Message):
    __slots__ = ("study", "chart", "metric")
    STUDY_FIELD_NUMBER: _ClassVar[int]
    CHART_FIELD_NUMBER: _ClassVar[int]
    METRIC_FIELD_NUMBER: _ClassVar[int]
    study: str
    chart: _presentation_pb2.ResultsChart
    metric: str
    def __init__(self, study: _Optional[str] = ..., chart: _Optional[_Union[_presentation_pb2.ResultsChart, str]] = ..., metric: _Optional[str] = ...) -> None: ...

class DrawResultsResponse(_message.Message):
    __slots__ = ("figures",)
    FIGURES_FIELD_NUMBER: _ClassVar[int]
    figures: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, figures: _Optional[_Iterable[str]] = ...) -> None: ...

class DrawModelRequest(_message.Message):
    __slots__ = ("study", "chart", "metric", "x", "y")
    STUDY_FIELD_NUMBER: _ClassVar[int]
    CHART_FIELD_NUMBER: _ClassVar[int]
    METRIC_FIELD_NUMBER: _ClassVar[int]
    X_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    study: str
    chart: _presentation_pb2.ModelChart
    metric: str
    x: str
    y: str
    def __init__(self, study: _Optional[str] = ..., chart: _Optional[_Union[_presentation_pb2.ModelChart, str]] = ..., metric: _Optional[str] = ..., x: _Optional[str] = ..., y: _Optional[str] = ...) -> None: ...

class DrawModelResponse(_message.Message):
    __slots__ = ("figures",)
    FIGURES_FIELD_NUMBER: _ClassVar[int]
    figures: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, figures: _Optional[_Iterable[str]] = ...) -> None: ...

class DrawComparisonRequest(_message.Message):
    __slots__ = ("studies",)
    STUDIES_FIELD_NUMBER: _ClassVar[int]
    studies: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, studies: _Optional[_Iterable[str]] = ...) -> None: ...

class DrawComparisonResponse(_message.Message):
    __slots__ = ("figures",)
    FIGURES_FIELD_NUMBER: _ClassVar[int]
    figures: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, figures: _Optional[_Iterable[str]] = ...) -> None: ...
