"""What tells an MCP host where to get an access token: the protected resource metadata of RFC 9728."""

from fastapi import APIRouter, Request, Response

from hitrate.access.people import provider_settings
from hitrate.doors.errors import json_response
from hitrate.doors.gate import RESOURCE_METADATA, ledger_of

router = APIRouter(include_in_schema=False)


# Hosts try the first path, and then the second.
@router.get(f"{RESOURCE_METADATA}/mcp")
@router.get(RESOURCE_METADATA)
async def describe_resource(request: Request) -> Response:
    oidc = provider_settings(ledger_of(request))
    return json_response(
        {
            "resource": oidc.resource,
            "resource_name": "hitrate",
            "authorization_servers": [oidc.issuer],
            "scopes_supported": oidc.scopes.split(),
            "bearer_methods_supported": ["header"],
        }
    )
