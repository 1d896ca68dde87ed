"""What both ends of a gRPC channel must agree on."""

from bayesopt import limits

STATUS_BYTES = 2_000  # of a message; escaping can triple it, and clients may refuse a status of over 8 kB
# These two are in the trailing metadata of an error.
FIELD_KEY = "bayesopt-field-bin"
REASON_KEY = "bayesopt-reason"
_KEEPALIVE_MS = 10_000
CLIENT_OPTIONS = [
    ("grpc.max_receive_message_length", -1),  # an export may be of any size
    # Calls have no deadline, since a large one may rightly take long. Pings find a server that is gone.
    ("grpc.keepalive_time_ms", _KEEPALIVE_MS),
    ("grpc.keepalive_timeout_ms", _KEEPALIVE_MS),
    ("grpc.http2.ping_timeout_ms", _KEEPALIVE_MS),
    ("grpc.http2.max_pings_without_data", 0),
    # The default back-off grows to two minutes, long after a restarted server is back.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1_000),
]
SERVER_OPTIONS = [
    ("grpc.max_receive_message_length", limits.MESSAGE_BYTES),
    ("grpc.http2.min_ping_interval_without_data_ms", _KEEPALIVE_MS // 2),
    ("grpc.so_reuseport", 0),  # or two servers would silently share a port
]
