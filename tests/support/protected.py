"""A Streamable HTTP server with its own OAuth authorization server, for `Web`."""

import json
from urllib.parse import parse_qsl, urlencode, urlsplit


class Protected:
    def __init__(self, *, is_open=False):
        self.is_open = is_open
        self.valid, self.issued, self.revoked, self.grants = set(), 0, [], []
        self.prompts = [{"name": "private"}]

    def __call__(self, request):
        base, url = f"http://{request.headers['host']}", urlsplit(request.path)
        form = dict(parse_qsl(url.query or request.body.decode()))
        if url.path.startswith("/.well-known/oauth-protected-resource"):
            request.reply(200, {"resource": f"{base}/mcp", "authorization_servers": [base]})
        elif url.path == "/.well-known/oauth-authorization-server":
            names = ("authorization", "token", "registration", "revocation")
            supported = {"response_types_supported": ["code"], "code_challenge_methods_supported": ["S256"]}
            request.reply(200, {"issuer": base} | supported | {f"{name}_endpoint": f"{base}/{name}" for name in names})
        elif url.path == "/registration":
            request.reply(201, json.loads(request.body) | {"client_id": "client"})
        elif url.path == "/authorization":
            request.reply(302, location=f"{form['redirect_uri']}?{urlencode({'code': 'code', 'state': form['state']})}")
        elif url.path == "/token":
            self.issued += 1
            self.grants.append(form["grant_type"])
            self.valid.add(token := f"access-token-{self.issued}")
            request.reply(200, {"access_token": token, "token_type": "Bearer", "refresh_token": "refresh-token"})
        elif url.path == "/revocation":
            self.revoked.append(form["token"])
            request.reply(200)
        elif url.path != "/mcp":
            request.reply(404)
        elif not self.is_open and request.headers.get("authorization", "").removeprefix("Bearer ") not in self.valid:
            metadata = f"{base}/.well-known/oauth-protected-resource"
            request.reply(401, www_authenticate=f'Bearer resource_metadata="{metadata}"')
        else:
            self._serve(request, json.loads(request.body))

    def _serve(self, request, message):
        words = "x" * 40_000_000 if message.get("params", {}).get("name") == "huge" else "Private words"
        result = {
            "server/discover": {"supportedVersions": ["2026-07-28"], "capabilities": {"prompts": {}}},
            "prompts/list": {"prompts": self.prompts},
            "prompts/get": {"messages": [{"role": "user", "content": {"type": "text", "text": words}}]},
        }[message["method"]]
        hints = {"resultType": "complete", "ttlMs": 60_000, "cacheScope": "private"}
        request.reply(200, {"jsonrpc": "2.0", "id": message["id"], "result": result | hints})
