"""The application, put together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI

from paretoq_api import problems
from paretoq_api.access import Access
from paretoq_api.backend import Backend
from paretoq_api.bodies import JSON
from paretoq_api.conventions import Conventions
from paretoq_api.routes import (
    batches,
    candidates,
    dashboard,
    datasets,
    files,
    frontiers,
    health,
    jobs,
    questions,
    tools,
    webhooks,
)
from paretoq_specs import catalog
from paretoq_specs.models import ProblemDocument

_EXECUTE = "/v1/tools/{id}/versions/{version}/execute"


class _App(FastAPI):
    def openapi(self) -> dict[str, Any]:
        """FastAPI's document, with errors as problem documents and a typed path for each tool."""
        if self.openapi_schema:
            return self.openapi_schema
        document = super().openapi()
        components = document["components"]
        paths = document["paths"]
        problem = ProblemDocument.model_json_schema(ref_template="#/components/schemas/{model}")
        components["schemas"] |= {**problem.pop("$defs"), "Problem": problem}
        del components["schemas"]["HTTPValidationError"], components["schemas"]["ValidationError"]
        components["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        document["security"] = [{}, {"key": []}]
        content = {problems.MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
        for operation in (operation for path in paths.values() for operation in path.values()):
            operation["responses"].pop("422", None)
            if "202" in operation["responses"]:
                operation["responses"]["202"]["headers"] = {"Location": {"schema": {"type": "string"}}}
            operation["responses"] |= {
                code: {"description": "A problem.", "content": content} for code in ("4XX", "503")
            }
        generic = paths[_EXECUTE]["post"]
        for (tool, number), manifest in catalog.manifests().items():
            output = {"description": "The tool's output.", "content": {JSON: {"schema": manifest["output_schema"]}}}
            paths[manifest["execute_url"]] = {
                "post": {
                    "tags": generic["tags"],
                    "operationId": f"execute_{tool.replace('-', '_')}_v{number.partition('.')[0]}",
                    "summary": f"{tool} {number}",
                    "description": manifest["description"],
                    "parameters": [each for each in generic["parameters"] if each["in"] != "path"],
                    "requestBody": {"required": True, "content": {JSON: {"schema": manifest["input_schema"]}}},
                    "responses": {**generic["responses"], "200": output},
                }
            }
        return document


def create_app(backend: Backend) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        backend.waiters.start()
        if backend.settings.precompile:
            backend.checkers.start()
        yield
        backend.close()

    # FastAPI's own documentation pages load from a CDN, so they are left out.
    app = _App(
        title="paretoq", version=version("paretoq"), lifespan=lifespan, docs_url=None, redoc_url=None,
        servers=[{"url": backend.settings.root_path}] if backend.settings.root_path else None,
        redirect_slashes=False, generate_unique_id_function=lambda route: route.name,
    )  # fmt: skip
    app.state.backend = backend
    for routes in (
        tools,
        jobs,
        batches,
        datasets,
        files,
        frontiers,
        candidates,
        questions,
        webhooks,
        health,
        dashboard,
    ):
        app.include_router(routes.router)
    problems.install(app)
    app.add_middleware(Access, settings=backend.settings)
    app.add_middleware(Conventions, root_path=backend.settings.root_path)
    return app
