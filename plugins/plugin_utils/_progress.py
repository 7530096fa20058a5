"""Which hosts each stage of a run has, given how the earlier stages went.

When every host of a play fails, Ansible ends the playbook, and would skip the rollback. So stages only record
their outcomes, and the report at the end fails the run.
"""

from functools import cached_property
from typing import Any

from ..module_utils._slurm import fault
from . import _configless, _lua_rehearsals, _spank_stages
from ._accounting import review as accounting
from ._deliveries import undelivered
from ._failover import stages as failover
from ._firewall.plan import CLOSE, OPEN
from ._metrics_run import metrics_due
from ._model import Cluster
from ._parts import part_of
from ._plan import Plan, held
from ._planning import answers
from ._refusal import Refusal, Verdict
from ._rehearsals import judge
from ._run import DONE, FAILED, UNREACHABLE, Outcome, Run
from ._work import STAGES

_MOST_DIAGNOSED = 10


class Progress:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.controller: str = run.get("run")["controller"]
        self.check_mode: bool = run.get("run")["check_mode"]

    def hosts(self, stage: str) -> list[str]:
        if "." in stage:
            part, own_name = part_of(stage)
            return part.hosts(self, own_name)
        if stage in STAGES:
            return [host for host in self.plan.calls[stage] if host not in self.troubles] if self.may_go_on() else []
        hosts: list[str] = getattr(self, "_hosts_" + stage)()
        return hosts

    @cached_property
    def plan(self) -> Plan:
        plan: Plan = self.run.get("plan")
        return plan

    @cached_property
    def cluster(self) -> Cluster:
        cluster: Cluster = self.run.get("cluster")
        return cluster

    @cached_property
    def rehearsals(self) -> Verdict:
        settings, outcomes = self.run.get("settings"), self.run.outcomes("rehearse")
        verdict, calls = Verdict(settings.consent), self.plan.calls["rehearse"]
        _lua_rehearsals.judge(settings, outcomes, calls, self.plan.broken, self.cluster.warnings, verdict)
        for host, again in self.run.outcomes("hold").items():
            results = again.results[1:] + outcomes[host].results[1:]
            outcomes[host] = Outcome(again.status, again.message, results)
        judge(outcomes, self.plan, self.cluster, self.controller, verdict)
        verdict.errors = [settings.policy.in_own_words(error) for error in verdict.errors]
        return verdict

    @cached_property
    def refusal(self) -> str | None:
        """Why the run stops before it changes a live file."""
        if refusal := _spank_stages.refusal(self.run) or self.run.get("refusal") or failover.refusal(self.run):
            return str(refusal)
        for stage in ("lock", "secrets"):
            for host, outcome in self.run.outcomes(stage).items():
                if outcome.status != DONE:
                    return f"{host}: {outcome.message}"
        try:
            if self.run.hosts_of("rehearse"):
                self.rehearsals.raise_if_refused()
        except Refusal as error:
            return str(error)
        return None

    @cached_property
    def troubles(self) -> dict[str, Outcome]:
        """The first thing that went wrong on each host while the change was applied and verified."""
        found = {self.controller: halt} if (halt := accounting.halt(self.run)) else {}
        for stage in (OPEN, *STAGES, "verify"):
            for host, outcome in self.run.outcomes(stage).items():
                if outcome.status != DONE:
                    found.setdefault(host, outcome)
                elif stage == "verify":
                    found = self._verify_troubles(outcome.results[0]) | found
        return found

    @cached_property
    def is_harmed(self) -> bool:
        """Whether something that worked before has stopped working. A node that drops off the network has not."""
        if (self.plan.vital & set(self.troubles) or accounting.halt(self.run)) and self.controller in self.plan.healthy:
            return True
        return any(
            host in self.plan.healthy
            and not self._was_broken_node(host)
            and (outcome.status != UNREACHABLE or host == self.controller)
            for host, outcome in self.troubles.items()
        )

    def _was_broken_node(self, host: str) -> bool:
        """The controller's own slurmd counts like any other node's."""
        own = [self.run.get("outcomes/" + stage, host) for stage in ("database", "controller", "verify")]
        if any(service["name"] != "slurmd" for service in self.plan.calls["nodes"].get(host, {}).get("services", ())):
            own.append(self.run.get("outcomes/nodes", host))
        return (
            host == self.controller
            and host in self.plan.broken
            and all(not outcome or outcome.status == DONE for outcome in own)
        )

    def _verify_troubles(self, result: dict[str, Any]) -> dict[str, Outcome]:
        messages = {
            self.plan.expected[node][0]: f"Slurm says of the node: {why}" for node, why in result["faults"].items()
        }
        for host, why in result["rejected"].items():
            messages[host] = f"the controller cannot decode its munge credential: {why}"
        for host, outcome in self.run.outcomes("diagnose").items():
            messages[host] += "\n" + outcome.results[0]["words"] if outcome.status == DONE else ""
        return {host: Outcome(FAILED, message) for host, message in messages.items()}

    def may_go_on(self) -> bool:
        return (
            not self.refusal
            and not self.is_harmed
            and self.troubles.keys().isdisjoint({self.controller, *self.plan.vital})
        )

    def _has_work(self, *stages: str) -> bool:
        return not self.refusal and any(self.plan.calls[stage] for stage in stages)

    def _controller_if(self, condition: object) -> list[str]:
        return [self.controller] if condition and not self.check_mode else []

    def _hosts_survey(self) -> list[str]:
        return list(self.run.get("hosts"))

    def _hosts_planner(self) -> list[str]:
        in_run = self.run.hosts_of("survey")
        # It stays the same host when the lead is settled, since it holds the secrets.
        answered = [host for host in self.run.get("run")["controllers"] if host in in_run]
        answered.sort(key=lambda host: self.run.get("outcomes/survey", host).status != DONE)
        return (answered or in_run)[:1]

    def _hosts_consult(self) -> list[str]:
        return [host for host in self.run.get("run")["controllers"] if not self.run.get("outcomes/survey", host)]

    def _hosts_witness(self) -> list[str]:
        settings, in_run = self.run.get("settings"), set(self.run.hosts_of("survey"))
        own = self.run.get("outcomes/survey", self.controller)
        remembers = own and own.status == DONE and own.results[0]["survey"]["memory"]["record"]
        needs_samples = settings.control.configless and len(in_run) < len(settings.hosts)
        if remembers and not needs_samples:
            return []
        try:
            surveys = answers(self.run)
        except Refusal:
            return []
        working = {name for name, node in surveys.live_nodes.items() if node["started"] and not fault(node)}
        samples = _configless.samples(settings, surveys, in_run, working) if needs_samples else []
        return [host for host in [surveys.witness(), *samples] if host]

    def _hosts_lock(self) -> list[str]:
        wanted = not self.refusal and (
            self._has_work("install", "plugin", OPEN, CLOSE, *STAGES)
            or self.run.get("lock")["is_stale"]
            or accounting.is_due(self.run)
        )
        return sorted(self.run.get("lock")["serials"]) if wanted and not self.check_mode else []

    def _hosts_builders(self) -> list[str]:
        wanted = not self.refusal and not self.check_mode and undelivered(self.run)
        return list(self.run.get("settings").builders) if wanted else []

    def _hosts_install(self) -> list[str]:
        return [] if self.refusal else list(self.plan.calls["install"])

    def _hosts_supplier(self) -> list[str]:
        return self._hosts_planner() if self._hosts_compile() else []

    def _hosts_compile(self) -> list[str]:
        return [] if self.refusal or self.check_mode else _spank_stages.compilers(self.run, self.plan.calls["plugin"])

    def _hosts_plugin(self) -> list[str]:
        return [] if self.refusal else _spank_stages.receivers(self.run, self.plan.calls["plugin"])

    def _hosts_replan(self) -> list[str]:
        installed = self.run.hosts_of("install") or self.run.hosts_of("plugin")
        return self._hosts_planner() if installed and not self.check_mode else []

    def _hosts_prover(self) -> list[str]:
        return self._hosts_planner() if self.hosts("failover.mark") or self._hosts_samples() else []

    def _hosts_samples(self) -> list[str]:
        return sorted(set(self._hosts_rehearse()) - set(self.run.hosts_of("survey")))

    def _hosts_rehearse(self) -> list[str]:
        return [] if self.refusal else list(self.plan.calls["rehearse"])

    def _hosts_hold(self) -> list[str]:
        rehearsed = not self.refusal and "slurmctld" in self.plan.calls["rehearse"].get(self.controller, {}).get(
            "daemons", ()
        )
        return self._controller_if(rehearsed and any(held(self.cluster).values()))

    def _hosts_secrets(self) -> list[str]:
        return self._hosts_planner() if not self.refusal and self.plan.secrets and not self.check_mode else []

    def _hosts_key_sources(self) -> list[str]:
        return sorted({self.cluster.keys[name].host or self._hosts_planner()[0] for name in self.plan.secrets})

    def _hosts_verifier(self) -> list[str]:
        return self._hosts_planner() if self._hosts_verify() else []

    def _hosts_verify(self) -> list[str]:
        return self._controller_if(self.run.hosts_of("lock") and self.may_go_on())

    def _hosts_diagnose(self) -> list[str]:
        verified = self.run.get("outcomes/verify", self.controller)
        faults = verified.results[0]["faults"] if verified and verified.status == DONE else {}
        hosts = (self.plan.expected[node][0] for node in faults)
        return [host for host in hosts if host in self.plan.calls["rollback"]][:_MOST_DIAGNOSED]

    def _to_roll_back(self) -> list[str]:
        if self.refusal or self.check_mode or not self.is_harmed:
            return []
        change, surveys = self.run.get("lock")["change"], self.run.get("surveys").of
        started = {host for stage in STAGES for host in self.run.hosts_of(stage)}
        return [host for host in self.plan.calls["rollback"] if host in started or surveys[host]["change"] == change]

    def _hosts_restore(self) -> list[str]:
        return [host for host in self._to_roll_back() if host != self.controller]

    def _hosts_restore_controller(self) -> list[str]:
        return [host for host in self._to_roll_back() if host == self.controller]

    def _hosts_revive(self) -> list[str]:
        return [host for host, outcome in self.run.outcomes("restore").items() if outcome.status == DONE]

    def _hosts_reverify(self) -> list[str]:
        return self._controller_if(self._to_roll_back())

    def _hosts_metrics(self) -> list[str]:
        return [host for host in metrics_due(self.run) if host not in self.troubles] if self.may_go_on() else []

    def _hosts_unlock(self) -> list[str]:
        locked = [host for host, outcome in self.run.outcomes("lock").items() if outcome.status == DONE]
        return sorted(locked, key=lambda host: host == self.controller)
