"""Running uvicorn on an event loop that keeps listening.

On Windows, asyncio closes a listening socket for good if a client drops its connection before it is accepted. Its
other loop there, the selector, fails beyond 512 sockets.
"""

import asyncio
import socket
import sys

import uvicorn

if sys.platform == "win32":
    # ERROR_NETNAME_DELETED, ERROR_CONNECTION_ABORTED, WSAECONNABORTED, WSAECONNRESET and WSAENOTCONN
    _CLIENT_LEFT = {64, 1236, 10053, 10054, 10057}

    class _Proactor(asyncio.IocpProactor):
        def accept(self, listener: socket.socket) -> asyncio.Future[object]:
            return asyncio.ensure_future(self._accept_one_that_stays(listener))

        async def _accept_one_that_stays(self, listener: socket.socket) -> object:
            while True:
                try:
                    return await super().accept(listener)
                except OSError as error:
                    if error.winerror not in _CLIENT_LEFT:
                        raise

    def run(server: uvicorn.Server, listener: socket.socket) -> None:
        with asyncio.Runner(loop_factory=lambda: asyncio.ProactorEventLoop(_Proactor())) as runner:
            runner.run(server.serve([listener]))

else:

    def run(server: uvicorn.Server, listener: socket.socket) -> None:
        server.run([listener])
