"""What HTTP's own rules ask of every route: HEAD wherever there is GET, and a Location that holds behind a proxy."""

from starlette.types import ASGIApp, Message, Receive, Scope, Send


class Conventions:
    def __init__(self, app: ASGIApp, root_path: str) -> None:
        self._app = app
        self._root = root_path.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_under_root(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [
                    (name, self._root + value if name == b"location" else value) for name, value in message["headers"]
                ]
            await send(message)

        if scope.get("method") == "HEAD":  # a copy, so that the server still knows to drop the body
            scope = {**scope, "method": "GET"}
        await self._app(scope, receive, send_under_root if self._root else send)
