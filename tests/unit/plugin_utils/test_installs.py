from types import SimpleNamespace

from plugins.plugin_utils._installs import exact_versions


def surveys(controller, **members):
    def survey(platform, version):
        return {"platform": platform, "arch": "x86_64", "version": version}

    of = {host: survey(*facts) for host, facts in members.items()}
    return SimpleNamespace(of=of, members=list(of), controller=survey(*controller))


def test_the_controller_decides_for_its_system_and_a_member_for_another():
    cluster = surveys(
        ("el 9", "24.11.5-2.el9"), a=("el 9", "24.11.5-3.el9"), b=("el 8", "24.11.5-7.el8"), c=("el 8", "24.05.1-1.el8")
    )
    assert exact_versions(cluster, "24.11.5-2.el9") == {"el9/x86_64": "24.11.5-2.el9", "el8/x86_64": "24.11.5-7.el8"}


def test_a_reinstalled_controller_gets_what_the_cluster_runs():
    cluster = surveys(("el 9", None), a=("el 9", "24.11.5-3.el9"), b=("el 9", "24.11.5-2.el9"))
    assert exact_versions(cluster, "24.11.5-3.el9") == {"el9/x86_64": "24.11.5-3.el9"}
