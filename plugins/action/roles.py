"""Let the tasks of a user's play stand in for the plays of site.yml."""

from typing import Any

from ansible import constants

from ..module_utils._hostlist import fold
from ..plugin_utils._ansible import Step, display, fail, plain
from ..plugin_utils._refusal import Refusal
from ..plugin_utils._roles.play import STANDALONE, Notes, check_given, check_order, left_out, ours
from ..plugin_utils._run import Run


class ActionModule(Step):
    def step(self, run: Run) -> dict[str, Any]:
        self._notes, self._play = Notes(constants.DEFAULT_LOCAL_TMP), self._task.get_play()
        step = self._task.args["step"]
        try:
            return self._join() if step == "join" else self._begin() if step == "begin" else self._turn(run)
        except Refusal as refusal:
            # Every host joins, so a banner would come once for each.
            lines = ["Nothing was changed.", str(refusal)]
            return {"failed": True, "msg": " ".join(lines)} if step == "join" else fail(lines)

    def _listed(self) -> frozenset[str]:
        """Ansible learns of an included role only when it comes to it."""
        return ours(plain([*self.variables["ansible_role_names"], self.variables["ansible_role_name"]]))

    def _join(self) -> dict[str, Any]:
        if self._listed() <= STANDALONE:
            return {"is_alone": True, "is_first": False}
        strategy = str(self._templar.template(self._play.strategy))
        check_order(strategy, len(self.variables["ansible_play_batch"]), len(self.variables["ansible_play_hosts"]))
        return {"is_alone": False, "is_first": self._notes.join(self._play._uuid, self.variables["inventory_hostname"])}

    def _begin(self) -> dict[str, Any]:
        hosts = plain(self.variables["ansible_play_hosts"])
        self._notes.begin(self._play._uuid, self._listed(), hosts)
        roles = [role for named in self._play.get_roles() for role in (named, *named.get_all_dependencies())]
        given = {role.get_name(): role.vars | role.get_role_params() for role in roles}
        given.pop(self.variables["ansible_role_name"], None)
        check_given(given, self.variables)
        if absent := left_out(plain(self.variables["groups"]), hosts):
            display.display(f"This play leaves out {fold(absent)}, so it acts as --limit does.")
        return {}

    def _turn(self, run: Run) -> dict[str, Any]:
        """Settle a stage's hosts once, as a play does: the stage's own work would change the answer."""
        listed, wanted = self._notes.listed, plain(self._task.args["hosts"])
        run.put("listed_roles", listed)
        hosts = plain(self.variables["groups"].get(wanted, [])) if isinstance(wanted, str) else wanted
        self._notes.give_turn(hosts if ours(self._task.args.get("roles", [])) <= listed else [])
        return {}
