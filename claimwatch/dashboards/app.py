"""The web application: the API, the page's files, and what guards them."""

from http import HTTPStatus
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from claimwatch.analytics.alerts.settings import AlertSettings
from claimwatch.dashboards import api
from claimwatch.dashboards.api.classification import Turns
from claimwatch.dashboards.guards import Guards
from claimwatch.dashboards.login import Logins, LoginSettings
from claimwatch.errors import StoreError, UserError
from claimwatch.store.connection import Store

_STATIC = Path(__file__).with_name("static")
_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
_FAULTS_NAMED = 5


def create_app(store: Store, dataset: str, address: str, model: str = "default") -> FastAPI:
    """The page opens on `dataset` and listens on `address`. `model` is for /api/classify."""
    app = FastAPI(
        title="claimwatch",
        version=version("claimwatch"),
        description="Days are UTC, ranges include both ends, shares are 0 to 1, unknown is null.",
        openapi_url="/api/openapi.json",
        docs_url=None,  # both viewers load their scripts from other hosts
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.store, app.state.dataset, app.state.model = store, dataset, model
    app.state.logins = logins = Logins(LoginSettings())
    app.state.turns = Turns()
    app.include_router(api.router)
    app.mount("/static", StaticFiles(directory=_STATIC))
    public = AlertSettings().base_url if logins.required else None
    app.add_middleware(Guards, names=[*_LOOPBACK_NAMES, address], public=public)

    @app.api_route("/", methods=["GET", "HEAD"], include_in_schema=False)
    def page() -> FileResponse:
        return FileResponse(_STATIC / "index.html")

    @app.exception_handler(RequestValidationError)
    def bad_parameter(_: Request, error: RequestValidationError) -> JSONResponse:
        detail = "; ".join(
            f"{'.'.join(map(str, fault['loc'][1:] or fault['loc']))}: {fault['msg']}"
            for fault in error.errors()[:_FAULTS_NAMED]
        )
        return JSONResponse({"detail": detail}, HTTPStatus.UNPROCESSABLE_ENTITY)

    @app.exception_handler(UserError)
    def refused(_: Request, error: UserError) -> JSONResponse:
        failed = isinstance(error, StoreError)
        status = HTTPStatus.SERVICE_UNAVAILABLE if failed else HTTPStatus.UNPROCESSABLE_ENTITY
        return JSONResponse({"detail": str(error)}, status)

    return app
