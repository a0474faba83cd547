"""Runs docs/exports.md with the real readers, on two versions of a gunicorn application."""

import base64
import gzip
import http.server
import json
import os
import re
import socket
import subprocess
import sys
import threading
import time
import urllib.request

import chdb.session
import duckdb
import pytest
from google.protobuf import json_format
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from support.installs import COMMAND, ROOT, importtrace, run, write_files
from support.scripted import Script

WORKERS = {"7": 2, "8": 3}
SHOP = """
    import flask, pricing
    app = flask.Flask(__name__)

    @app.route("/")
    def invoice():
        import invoices
        return "paid"
"""


def blocks(heading, language):
    guide = (ROOT / "docs" / "exports.md").read_text()
    section = guide.split(f"\n## {heading}")[1].split("\n## ")[0]
    return re.findall(rf"(?s)```{language}\n(.*?)```", section)


def shell(script, folder):
    path = f"{COMMAND.parent}:{os.environ['PATH']}"
    result = run(
        "bash", "-eo", "pipefail", "-c", script, cwd=folder, env={"PATH": path}, timeout=900
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def deploy(folder, version, pricing_seconds):
    code = folder / version
    files = {"shop.py": SHOP, "invoices.py": "import time; time.sleep(0.05)"}
    hook = "def post_worker_init(worker): open(f'ready-{worker.pid}', 'w').close()"
    pricing = f"import time; time.sleep({pricing_seconds})"
    write_files(code, {**files, "pricing.py": pricing, "gunicorn.conf.py": hook})
    labels = f"service=shop,version={version}"
    env = {"IMPORTTRACE": f"{folder}/traces/{version}/", "IMPORTTRACE_LABELS": labels}
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = [sys.executable, "-m", "gunicorn", "--preload", f"--workers={WORKERS[version]}"]
        server = subprocess.Popen(
            [*command, f"--bind=fd://{listener.fileno()}", "shop:app"],
            cwd=code,
            env={**os.environ, **env, "HOME": str(code)},
            pass_fds=[listener.fileno()],
        )
        try:
            wait_until(lambda: len(list(code.glob("ready-*"))) == WORKERS[version])
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            assert direct.open(f"http://127.0.0.1:{listener.getsockname()[1]}/").read() == b"paid"
        finally:
            server.terminate()
            server.wait()


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fleet")
    deploy(folder, "7", 0.01)
    deploy(folder, "8", 1)
    shell(blocks("Record and export", "sh")[0].splitlines()[-1], folder)
    return folder


def check_answers(slowest, slower, late):
    assert next(row[2:4] for row in slowest if row[1] == "8") == ("pricing", 1)
    module, before_ms, after_ms = slower[0]
    assert module == "pricing"
    assert 10 <= before_ms < 1000 <= after_ms
    [(service, _, place, processes, _)] = [row for row in late if row[1] == "invoices"]
    assert (service, place.rsplit("/")[-1], processes) == ("shop", "shop.py:6", 2)


def test_duckdb_names_the_import_that_got_slower(fleet, tmp_path, monkeypatch):
    (tmp_path / "imports.ndjson").write_text((fleet / "imports.ndjson").read_text() * 2)
    monkeypatch.chdir(tmp_path)
    database = duckdb.connect()
    view, *queries = blocks("DuckDB", "sql")
    database.execute(view)
    check_answers(*(database.execute(query).fetchall() for query in queries))


def test_duckdb_reads_the_csv_as_it_reads_the_ndjson(fleet, monkeypatch):
    shell("importtrace export traces/*/ --format csv -o imports.csv", fleet)
    monkeypatch.chdir(fleet)
    query = "SELECT id, pid, process, module, late, self_us, line FROM '{}' ORDER BY id"
    rows = duckdb.sql(query.format("imports.csv")).fetchall()
    assert rows == duckdb.sql(query.format("imports.ndjson")).fetchall() != []


def test_clickhouse_names_the_import_that_got_slower(fleet, tmp_path):
    table, *queries = blocks("ClickHouse", "sql")
    [loading] = blocks("ClickHouse", "sh")
    with chdb.session.Session(str(tmp_path)) as session:
        session.query(table)
        session.query("SET {} = '{}'".format(*re.search(r"client --(\w+) (\w+)", loading).groups()))
        session.query("SET output_format_json_quote_64bit_integers = 0")
        for _ in range(2):
            rows = (fleet / "imports.ndjson").read_text()
            session.query(re.search("'(INSERT.*)'", loading)[1] + "\n" + rows)
        answers = [json.loads(session.query(query, "JSONCompact").bytes()) for query in queries]
    check_answers(*([tuple(row) for row in answer["data"]] for answer in answers))


def test_pprof_names_the_import_that_got_slower(fleet):
    [script] = blocks("pprof", "sh")
    _, changed, late = shell(script, fleet).split("cum%\n")
    assert changed.splitlines()[0].endswith(" pricing")
    assert " invoices\n" in late
    assert " pricing\n" not in late


def test_pprof_reads_stacks_values_and_odd_names(tmp_path):
    script = Script(labels=["zone=é"])
    with script.loading("outer", 1, 3, memory_kb=10):
        script.load("in;ner é", 1, 2, memory_kb=4)
    importtrace("export", script.save(tmp_path / "t.json"), "-f", "pprof", "-o", tmp_path / "p")
    traces = " ".join(shell("go tool pprof -traces p", tmp_path).split())
    assert traces.count("zone: é") == 2
    assert " 2ms in;ner é outer -" in traces
    assert " 3ms outer -" in traces
    memory = shell("go tool pprof -traces -sample_index memory p", tmp_path)
    assert "6kB outer" in " ".join(memory.split())


def parse_request(line):
    """OTLP's JSON departs from protobuf's in spelling ids in hexadecimal."""
    request = json.loads(line)
    for span in request["resourceSpans"][0]["scopeSpans"][0]["spans"]:
        for key in {"traceId", "spanId", "parentSpanId"} & span.keys():
            span[key] = base64.b64encode(bytes.fromhex(span[key])).decode()
        span.setdefault("status", {})  # as the Collector sends it on
    return json_format.ParseDict(request, ExportTraceServiceRequest())


def spans_of(requests):
    return {
        span.span_id: (span, resource.resource)
        for request in requests
        for resource in request.resource_spans
        for scope in resource.scope_spans
        for span in scope.spans
    }


@pytest.fixture(scope="module")
def exported_spans(fleet):
    lines = shell("importtrace export traces/*/ --format otlp", fleet).splitlines()
    return spans_of(map(parse_request, lines))


def test_otlp_follows_the_schema(exported_spans):
    versions = {}
    for span, resource in exported_spans.values():
        assert (len(span.trace_id), len(span.span_id)) == (16, 8)
        attributes = {item.key: item.value.string_value for item in resource.attributes}
        assert attributes["service.name"] == "shop"
        if span.name == "pricing":
            nanoseconds = span.end_time_unix_nano - span.start_time_unix_nano
            versions[attributes["service.version"]] = nanoseconds >= 10**9
    assert versions == {"7": False, "8": True}


class Backend(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        body = gzip.decompress(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(ExportTraceServiceRequest.FromString(body))
        self.send_response(200)
        self.end_headers()


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def test_the_collector_passes_every_span_on(fleet, exported_spans):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    [configuration], [sending] = blocks("OpenTelemetry", "yaml"), blocks("OpenTelemetry", "sh")
    (fleet / "collector.yaml").write_text(configuration.replace("4318", str(port)))
    backend = http.server.HTTPServer(("127.0.0.1", 0), Backend)
    backend.requests = []
    threading.Thread(target=backend.serve_forever, daemon=True).start()
    (fleet / "quiet.yaml").write_text("service: {telemetry: {metrics: {level: none}}}")
    collector = subprocess.Popen(
        [os.environ["COLLECTOR"], "--config=collector.yaml", "--config=quiet.yaml"],
        cwd=fleet,
        env={"BACKEND_URL": f"http://127.0.0.1:{backend.server_port}"},
    )
    try:
        wait_until(lambda: collector.poll() is not None or is_listening(port))
        shell("export no_proxy='*'\n" + sending.replace("4318", str(port)), fleet)
        wait_until(lambda: len(spans_of(list(backend.requests))) >= len(exported_spans))
    finally:
        collector.terminate()
        collector.wait()
        backend.shutdown()
    assert spans_of(backend.requests) == exported_spans
