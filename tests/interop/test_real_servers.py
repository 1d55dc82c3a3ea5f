import json
import os
import subprocess
from contextlib import ExitStack, contextmanager

import pytest

from host_app.domain.command import Call
from host_app.domain.content.finding import worst
from tests.support.flows import expand, with_services
from tests.support.waiting import eventually

pytestmark = [pytest.mark.interop, pytest.mark.timeout(400)]


def expand_all(home):
    @with_services(home)
    async def found(services):
        server = services.catalogue.server("s")
        assert server.status == "ready", server.error
        assert server.problems == (), server.error
        calls = [Call(p, {a.name: "default" for a in p.arguments if a.required}) for p in server.prompts]
        return server, [await services.catalogue.expand(call) for call in calls]

    server, results = found
    assert results
    assert [f for result in results for f in result.findings if worst([f]) != "note"] == []
    return server, results


@pytest.mark.parametrize(("name", "revision"), [("sqlite", "2025-11-25"), ("sqlite-old", "2024-11-05")])
def test_the_sqlite_server_works_also_on_an_sdk_that_the_probe_kills(home, installed, name, revision):
    program = installed(f"{name}/bin/mcp-server-sqlite")
    home.add("s", {"command": program, "args": ["--db-path", str(home.scratch / "a.db")]})
    server, _ = expand_all(home)
    assert server.protocol == revision
    assert len(server.tools) == 6


@pytest.mark.usefixtures("patient_probe")
def test_the_neo4j_servers_prompts_pass_the_filter(home, installed):
    program = installed("neo4j/bin/mcp-neo4j-data-modeling")
    home.add("s", {"command": program, "args": ["--transport", "stdio"], "env": {"FASTMCP_CHECK_FOR_UPDATES": "off"}})
    assert expand_all(home)[0].protocol == "2026-07-28"


@pytest.mark.usefixtures("patient_probe")
def test_a_go_sdk_servers_prompts_keep_their_roles(home, installed, web):
    documents = {
        "/api": {"kind": "APIVersions", "versions": ["v1"]},
        "/apis": {"kind": "APIGroupList", "apiVersion": "v1", "groups": []},
        "/api/v1": {"kind": "APIResourceList", "groupVersion": "v1", "resources": []},
    }
    empty = {"kind": "List", "apiVersion": "v1", "items": []}
    cluster = web(lambda request: request.reply(200, documents.get(request.path.partition("?")[0], empty)))
    config = {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "mock",
        "clusters": [{"name": "mock", "cluster": {"server": cluster.url}}],
        "contexts": [{"name": "mock", "context": {"cluster": "mock"}}],
    }
    arguments = ["--read-only", "--kubeconfig", str(home.write("kubeconfig", json.dumps(config)))]
    home.add("s", {"command": installed("node_modules/.bin/kubernetes-mcp-server"), "args": arguments})
    server, results = expand_all(home)
    assert server.protocol == "2026-07-28"
    assert results[0].parts[-1].message.role == "assistant"


def test_fastmcps_typed_arguments_become_fields_and_go_out_as_strings(home, fastmcp):
    home.add("s", fastmcp)

    @with_services(home)
    async def _(services):
        arguments = services.catalogue.server("s").prompts[0].arguments
        assert [(a.value_type, a.choices) for a in arguments] == [
            ("text", ("low", "high")),
            ("integer", ()),
            ("boolean", ("true", "false")),
            ("json", ()),
        ]
        result = await expand(services, '/s:plan dry=true tags=["a"] high 3')
        assert result.parts[0].message.text == "('high', 3, True, ['a'])"


@contextmanager
def serving(program, transport, port):
    env = os.environ | {"PORT": str(port)}
    with subprocess.Popen([program, transport], env=env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        try:
            next(line for line in process.stderr if str(port).encode() in line)
            yield
        finally:
            process.kill()


@pytest.mark.parametrize(("transport", "path"), [("streamableHttp", "/mcp"), ("sse", "/sse")])
def test_a_url_alone_finds_server_everything_also_after_it_died(home, installed, unused_port, transport, path):
    program = installed("node_modules/.bin/mcp-server-everything")
    home.add("s", {"url": f"http://127.0.0.1:{unused_port}{path}"})
    with ExitStack() as running:
        running.enter_context(serving(program, transport, unused_port))

        @with_services(home)
        async def _(services):
            assert "Paris" in (await expand(services, "/s:args-prompt Paris")).parts[0].message.text
            running.close()
            await eventually(lambda: services.catalogue.server("s").status == "failed")
            running.enter_context(serving(program, transport, unused_port))
            await eventually(lambda: services.catalogue.server("s").status == "ready")
            assert "Rome" in (await expand(services, "/s:args-prompt Rome")).parts[0].message.text
