"""One attempt at a call over HTTP."""

import json

import urllib3
from google.protobuf.message import Message

from bayesopt.errors import Error, Unavailable
from bayesopt.wire.bodies import BINARY
from bayesopt.wire.calls import CALLS
from bayesopt.wire.status import ERRORS

_FROM_A_PROXY = {429, 502, 503, 504}


class HttpChannel:
    form = BINARY  # several times faster than JSON on long lists

    def __init__(self, url: str, ca: str | None) -> None:
        timeout = urllib3.Timeout(connect=10, read=600)
        self._url, self._pool = url, urllib3.PoolManager(maxsize=64, ca_certs=ca, retries=False, timeout=timeout)

    def send(self, request: Message, token: str | None) -> Message:
        call = CALLS[type(request)]
        url = f"{self._url}/v1/{call.name}"
        headers = {"Content-Type": self.form.media_type} | ({"Authorization": f"Bearer {token}"} if token else {})
        try:
            reply = self._pool.request("POST", url, body=self.form.write(request), headers=headers, redirect=False)
        except urllib3.exceptions.HTTPError as error:
            raise Unavailable(str(error)) from None
        if reply.status == 200 and reply.headers.get("Content-Type") == self.form.media_type:
            return self.form.read(call.response, reply.data)
        try:
            problem = json.loads(reply.data)
            details = {name: problem.get(name, "") for name in ("field", "reason")}
            refusal = ERRORS[problem["code"]](problem["message"], **details)
        except (ValueError, KeyError, TypeError):
            error_type = Unavailable if reply.status in _FROM_A_PROXY else Error
            refusal = error_type(f"{self._url} answered with status {reply.status}, and not as bayesopt-server does")
        raise refusal

    def close(self) -> None:
        self._pool.clear()
