import asyncio
import ssl

import trustme

from host_app.servers.icons import load_icon
from tests.support.media import b64, png


def test_an_icon_comes_only_from_data_or_the_servers_own_https_origin(web, tmp_path, monkeypatch):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    bodies = {
        "/ok": png(),
        "/svg": b"<svg/>",
        "/wide": png(4000, 4000, header_only=True),
        "/big": png() + bytes(300_000),
    }

    def answer(request):
        if request.path == "/away":
            request.reply(302, location=f"{other.url}/ok")
        else:
            request.reply(200, bodies[request.path], content_type="image/png")

    own, other, plain = web(answer, tls=tls), web(answer, tls=tls), web(answer)
    assert asyncio.run(load_icon(f"{own.url}/ok", own.url)) == png()
    refused = [f"{own.url}{path}" for path in ("/svg", "/wide", "/big", "/away")]
    refused += [f"{other.url}/ok", own.url.replace("//", "//me:pw@") + "/ok", (tmp_path / "ca.pem").as_uri()]
    refused.append(f"data:image/jpeg;base64,{b64(png())}")
    assert [asyncio.run(load_icon(source, own.url)) for source in refused] == [None] * len(refused)
    assert asyncio.run(load_icon(f"{plain.url}/ok", plain.url)) is None
    assert other.requests == plain.requests == []
    assert not any("authorization" in request.headers or "cookie" in request.headers for request in own.requests)
