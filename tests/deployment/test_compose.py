import json
import os
import shutil
import subprocess

from tests.support.common import ROOT, require


def compose_config(tmp_path, **variables):
    require(shutil.which("docker-compose"), "docker-compose")
    shutil.copy(ROOT / "docker-compose.yml", tmp_path)
    environment = {"PATH": os.environ["PATH"], **variables}
    command = ["docker-compose", "config", "--format", "json"]
    return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)


def test_compose_has_no_default_password(tmp_path):
    ran = compose_config(tmp_path)
    assert ran.returncode != 0
    assert "POSTGRES_PASSWORD" in ran.stderr


def test_compose_opens_only_the_server_and_only_on_loopback(tmp_path):
    (tmp_path / ".env").write_text("POSTGRES_PASSWORD=p@ss/word\nHITRATE_JUDGE=openai:m\nHITRATE_JOB_QUEUE=9\n")
    services = json.loads(compose_config(tmp_path).stdout)["services"]
    assert "ports" not in services["db"]
    assert [port["host_ip"] for port in services["app"]["ports"]] == ["127.0.0.1"]
    passed = {"PGPASSWORD": "p@ss/word", "HITRATE_JUDGE": "openai:m", "HITRATE_JOB_QUEUE": "9"}
    assert passed.items() <= services["app"]["environment"].items()


def test_compose_gives_the_server_a_name_for_the_host(tmp_path):
    services = json.loads(compose_config(tmp_path, POSTGRES_PASSWORD="any").stdout)["services"]
    [entry] = services["app"]["extra_hosts"]
    assert entry.replace("=", ":") == "host.docker.internal:host-gateway"
