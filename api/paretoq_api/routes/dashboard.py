"""The dashboard's files. They hold no data: the page reads the same routes as any other client."""

import hashlib
from functools import cache

from fastapi import APIRouter, Request, Response

import paretoq_web
from paretoq_specs.errors import NotFound, quote

router = APIRouter(include_in_schema=False)

_FOLDERS = {"": paretoq_web.DASHBOARD, "shared/": paretoq_web.SHARED}
_MEDIA_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)


@cache
def _files() -> dict[str, tuple[bytes, dict[str, str]]]:
    """Each file's content and headers. A request only picks from these, so its path never reaches the disk."""
    files = {}
    for prefix, folder in _FOLDERS.items():
        for path in folder.rglob("*"):
            media_type = _MEDIA_TYPES.get(path.suffix)
            if media_type:
                content = path.read_bytes()
                headers = {
                    "Content-Type": f"{media_type}; charset=utf-8",
                    "Content-Security-Policy": _POLICY,
                    # Asking each time means that an upgrade never mixes old modules with new.
                    "Cache-Control": "no-cache",
                    "ETag": f'"{hashlib.sha256(content).hexdigest()[:32]}"',
                }
                files[prefix + path.relative_to(folder).as_posix()] = content, headers
    return files


@router.get("/")
async def get_dashboard(request: Request) -> Response:
    return await get_static_file(request, "index.html")


@router.get("/static/{name:path}")
async def get_static_file(request: Request, name: str) -> Response:
    if name not in _files():
        raise NotFound(f"the dashboard has no file {quote(name)}")
    content, headers = _files()[name]
    if headers["ETag"] in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    return Response(content, headers=headers)
