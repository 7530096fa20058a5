"""Time the accounting module against its floor: one `sacctmgr load` of the same tree.

Alone: python -m tests.bench.accounts
"""

import time
import uuid

from lab.hosts import Lab
from lab.shell import CHECKOUT, output
from tests.slurm.accounting_cluster import SLURM_CONF, START_DATABASE, changes, install_ansible
from tests.slurm.conftest import SlurmHost

ACCOUNTS, USERS = 50, 2000
MOST_FLOORS = 2


def tree(cluster):
    """Each user has a limit of its own, so that no two could share a command."""
    accounts = [{"name": f"{cluster}a{number}", "Fairshare": number + 2} for number in range(ACCOUNTS)]
    users = [
        {"name": f"{cluster}u{number}", "accounts": [accounts[number % ACCOUNTS]["name"]], "MaxJobs": number + 1}
        for number in range(USERS)
    ]
    return {"accounts": accounts, "users": users}


def load_file(cluster):
    accounts, users = tree(cluster).values()
    lines = [f"Cluster - {cluster}", "Parent - root"]
    lines += [f"Account - {account['name']}:Fairshare={account['Fairshare']}" for account in accounts]
    for index, account in enumerate(accounts):
        lines.append(f"Parent - {account['name']}")
        lines += [
            f"User - {user['name']}:DefaultAccount={account['name']}:MaxJobs={user['MaxJobs']}"
            for user in users[index::ACCOUNTS]
        ]
    return "\n".join(lines) + "\n"


def timed(job):
    started = time.monotonic()
    result = job()
    return time.monotonic() - started, result


def bench_accounts(lab):
    """The lab's host `ctl` must run slurmdbd. Each tree goes into a cluster of its own, which is deleted again."""
    host = SlurmHost(lab, version=None)
    output("docker", "exec", host.container, "mkdir", "-p", "/src")
    output("docker", "cp", str(CHECKOUT / "plugins"), f"{host.container}:/src/")
    install_ansible(host)
    loaded, managed = (f"c{uuid.uuid4().hex[:6]}" for _ in range(2))
    host.write("/tmp/tree.cfg", load_file(loaded))
    host.run(f"sacctmgr -i add cluster {loaded}; sacctmgr -i add cluster {managed}")

    def module():
        return changes(host, "accounting", cluster=managed, **tree(managed))

    def writes():
        return host.run("sacctmgr -nP show transactions format=ID | wc -l").stdout

    floor, _ = timed(lambda: host.run("sacctmgr -i load file=/tmp/tree.cfg", timeout=600))
    first, _ = timed(module)
    sizes = [host.run(f"sacctmgr -nP show assoc cluster={name} | wc -l").stdout for name in (loaded, managed)]
    before = writes()
    again, changed = timed(module)
    wrote = changed or writes() != before
    host.run(f"sacctmgr -i delete cluster {loaded},{managed}")
    for title, seconds in ((f"{USERS} users in {ACCOUNTS} accounts", first), ("The same, nothing changed", again)):
        print(f"{title:42} {seconds:8.1f} {floor:8.1f} {seconds / floor:7.2f}", flush=True)
    if {int(size) for size in sizes} != {USERS + ACCOUNTS + 2}:
        raise SystemExit(f"The trees are not whole: {sizes}")
    if wrote:
        raise SystemExit("The module wrote to the database, though nothing differed.")
    if first > MOST_FLOORS * floor:
        print(f"That is more than {MOST_FLOORS} times one sacctmgr load.")
    return first / floor


def main():
    lab = Lab("bench-accounts")
    try:
        lab.up({"ctl": "ctl"}, installed=True)
        output("docker", "exec", lab.container("ctl"), "mkdir", "/src")
        host = SlurmHost(lab, version=None)
        host.write("/etc/slurm/slurm.conf", SLURM_CONF)
        host.run(START_DATABASE)
        print(f"{'':42} {'seconds':>8} {'load':>8} {'loads':>7}")
        bench_accounts(lab)
    finally:
        lab.destroy()


if __name__ == "__main__":
    main()
