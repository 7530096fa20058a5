"""The keys that Slurm's daemons read themselves."""

import base64

import pytest

from tests.cluster.recovery.work import Stream, copies_of, keys_of, kill, read_until

AUTH_KEY, JWT_KEY = "/etc/slurm/slurm.key", "/etc/slurm/jwt_hs256.key"
ROTATE = "hpcops.slurm.rotate_keys"
SERVERS = ["ctl", "db"]


@pytest.fixture(scope="module", autouse=True)
def with_auth_slurm(cluster):
    config = {"SlurmdParameters": ["config_overrides"], "AuthType": "auth/slurm"}
    cluster.variables |= {"slurm_config": config, "slurm_jwt_key_base64": base64.b64encode(b"old!" * 8).decode()}
    cluster.site()


def test_auth_key_changes_while_jobs_end_and_a_killed_run_is_finished(cluster):
    (old,) = keys_of(cluster, AUTH_KEY)
    stream = Stream(cluster, "auth")
    with cluster.start(playbook=ROTATE) as process:
        read_until(process, "PLAY [Accept the new key")
        stream.start_ending(25)
        read_until(process, "PLAY [Sign with the new key on")
        kill(process)
    assert "The auth/slurm key is replaced" in cluster.site(playbook=ROTATE)
    stream.assert_all_completed()
    assert len(keys_of(cluster, AUTH_KEY) - {old}) == len(keys_of(cluster, AUTH_KEY)) == 1
    for host in cluster.hosts:
        assert copies_of(cluster, old, host) == []
        assert not cluster.host(host).file("/etc/slurm/slurm.jwks").exists


def test_supplied_jwt_key_ends_old_tokens_and_leaves_site_nothing_to_do(cluster):
    def works(token):
        return [cluster.host("ctl").run(f"{token} {ask}").rc == 0 for ask in ("squeue", "sacctmgr show cluster")]

    token = cluster.sh("ctl", "scontrol token")
    assert works(token) == [True, True]
    cluster.variables["slurm_jwt_key_base64"] = base64.b64encode(b"new!" * 8).decode()
    cluster.site(playbook=ROTATE, slurm_rotate_keys={"key": "jwt"})
    assert keys_of(cluster, JWT_KEY, SERVERS) == {b"new!" * 8}
    assert works(token) == [False, False]
    assert works(cluster.sh("ctl", "scontrol token")) == [True, True]
    assert not cluster.site().changed
