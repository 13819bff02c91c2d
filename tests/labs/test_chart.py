"""What the chart renders, by the real helm and promtool. tests/cluster installs it."""
import re
import subprocess

import pytest
import yaml

from support.program import ROOT, daybook

CHART = ROOT / "deploy/helm"
EXAMPLE = ["--values", CHART / "ci/example-values.yaml"]
REMOTE = "--set=ingest.mode=remote,ingest.address=login.example.org:7420"
SHARING = "--set=shared.jobSummaries.persistentVolumeClaim.claimName=summaries"


@pytest.fixture(scope="module")
def helm():
    tools = subprocess.run([ROOT / "scripts/install-tools"], capture_output=True, text=True,
                           check=False)
    if tools.returncode != 0:
        pytest.skip(tools.stderr)
    return lambda *arguments: subprocess.run(
        [f"{tools.stdout.strip()}/helm", "template", "daybook", CHART, *arguments],
        capture_output=True, text=True, check=False)


def objects(result):
    assert result.returncode == 0, result.stderr
    return {(each["kind"], each["metadata"]["name"].removeprefix("daybook-")): each
            for each in yaml.safe_load_all(result.stdout) if each}


def job_specs(rendered):
    specs = {name: yaml.safe_load(text)["spec"]
             for name, text in rendered["ConfigMap", "jobs"]["data"].items()}
    for (kind, name), each in rendered.items():
        if kind in ("Job", "CronJob"):
            specs[name] = each["spec"].get("jobTemplate", each)["spec"]
    return specs


def containers(pod):
    return pod.get("initContainers", []) + pod["containers"]


def secrets(pod):
    return {each["name"]: each["secret"]["secretName"]
            for each in pod["volumes"] if "secret" in each}


@pytest.mark.parametrize("variant", [[], [REMOTE, SHARING, "--set=publish.caConfigMap=ca"]])
def test_every_pod_is_locked_down(helm, variant):
    rendered = objects(helm(*EXAMPLE, *variant))
    assert {name for kind, name in rendered if kind == "CronJob"} == {"collect", "publish", "audit"}
    for spec in job_specs(rendered).values():
        pod, labels = spec["template"]["spec"], spec["template"]["metadata"]["labels"]
        assert spec["activeDeadlineSeconds"] > 0 and pod["automountServiceAccountToken"] is False
        policy = rendered["NetworkPolicy", labels["app.kubernetes.io/component"]]["spec"]
        assert policy["podSelector"]["matchLabels"].items() <= labels.items()
        mounted = [mount["name"] for each in containers(pod) for mount in each["volumeMounts"]]
        assert set(mounted) == {volume["name"] for volume in pod["volumes"]}
        assert all(mounted.count(name) == 1 for name in secrets(pod))
        for each in containers(pod):
            assert each["securityContext"]["readOnlyRootFilesystem"] and each["resources"]["limits"]
        if "job-summaries" in mounted:
            assert "fsGroup" not in pod["securityContext"]


def test_services_share_only_sockets_and_only_publish_has_the_credential(helm):
    rendered = objects(helm(*EXAMPLE))
    pods = {name: spec["template"]["spec"] for name, spec in job_specs(rendered).items()}
    assert {name for name, pod in pods.items() if "daybook-git" in secrets(pod).values()} == {
        "publish", "doctor-publish"}
    assert list(secrets(pods["publish"])) == ["git"] and not secrets(pods["audit"])
    assert "kelp" not in str(rendered["ConfigMap", "publish"])
    collect = containers(pods["collect"])
    assert len({each["securityContext"]["runAsUser"] for each in collect}) == len(collect)
    mounted = [mount["name"] for each in collect for mount in each["volumeMounts"]]
    assert all(name == "config" or name.endswith("-socket")
               for name in mounted if mounted.count(name) > 1)


@pytest.mark.parametrize("setting, says", [
    ("colect.suspend=true", "colect"),
    ("collect.schedule=nightly", "schedule"),
    ("sources.privacy.k_anonymity=1", "k_anonymity"),
    ("sources.privacy.protecton=threshold", "protecton"),
    ("repository=https://me:token@git.example.org/data.git", "repository"),
    ("audit.repository=", "audit.repository"),
    ("ingest.mode=remote", "ingest.address"),
    ("publish.gitSecret=daybook-signing-key", "same Secret"),
    ("sources.job_summaries.enabled=true", "shared.jobSummaries"),
])
def test_wrong_value_fails_at_once(helm, setting, says):
    result = helm(*EXAMPLE, "--set", setting)
    assert result.returncode != 0 and says in result.stderr


def test_gitops_values_render_the_same_twice_into_a_valid_configuration(helm, tmp_path):
    files = [f"--values={ROOT}/deploy/gitops/{name}.yaml" for name in ("values", "groups")]
    result = helm(*files)
    assert result.stdout == helm(*files).stdout
    for config in ("config", "publish"):
        for name, text in objects(result)["ConfigMap", config]["data"].items():
            (tmp_path / name).write_text(text)
        checked = daybook("doctor", "--config", tmp_path, "--config-only")
        assert "unknown key" not in checked.stdout + checked.stderr


def test_every_value_has_a_comment():
    lines = (CHART / "values.yaml").read_text().splitlines()
    assert [line for above, line in zip(lines, lines[1:])
            if re.match(r" *\w+:", line) and "# -- " not in above] == []


def test_alerts_fire_for_a_failed_and_a_missing_night_only(helm, tmp_path):
    assert ("PrometheusRule", "daybook") not in objects(helm(*EXAMPLE))
    rule = objects(helm(*EXAMPLE, "--set=alerts.enabled=true"))["PrometheusRule", "daybook"]
    (tmp_path / "rules.yaml").write_text(yaml.safe_dump(rule["spec"]))

    def series(metric, job, value):
        return {"series": f'kube_cronjob_{metric}{{namespace="default",cronjob="daybook-{job}"}}',
                "values": f"{value}x2000"}

    def firing(time, *alerts):
        query = "count by (alertname, cronjob) (ALERTS)"
        return {"expr": query, "eval_time": time, "exp_samples": [
            {"labels": f'{{alertname="DaybookNight{name}",cronjob="daybook-{job}"}}', "value": 1}
            for name, job in alerts]}

    inputs = [series(metric, job, value) for job in ("collect", "publish") for metric, value in
              [("created", 0), ("status_last_schedule_time", 7200), ("status_active", 0)]]
    inputs.append(series("status_last_successful_time", "collect", 7300))
    (tmp_path / "test.yaml").write_text(yaml.safe_dump({"rule_files": ["rules.yaml"], "tests": [{
        "interval": "1m", "input_series": inputs, "promql_expr_test": [
            firing("3h", ("Failed", "publish")),
            firing("31h", ("Failed", "publish"), ("Missing", "publish"))]}]}))
    result = subprocess.run(["promtool", "test", "rules", tmp_path / "test.yaml"],
                            capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
