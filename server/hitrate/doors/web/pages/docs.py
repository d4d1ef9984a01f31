"""The OpenAPI document, as a page and as a file."""

import json
from collections import defaultdict
from typing import Any

from fastapi import APIRouter, Response

from hitrate.doors.web.responses import download, page
from hitrate.doors.web.visits import Visitor

router = APIRouter(prefix="/docs")


@router.get("")
def show_docs(visit: Visitor) -> Response:
    document = visit.request.app.openapi()
    groups: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for path, methods in document["paths"].items():
        for method, route in methods.items():
            groups[route.get("tags", ["other"])[0]].append(route | {"method": method.upper(), "path": path})
    return page(visit, "docs", document=document, groups=groups)


@router.get("/openapi.json")
def download_document(visit: Visitor) -> Response:
    """Download the OpenAPI document. The API's own copy needs the bearer header, which a link cannot send."""
    return download("openapi.json", json.dumps(visit.request.app.openapi(), indent=2), "application/json")
