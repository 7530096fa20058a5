"""The roles that follow from the surveys, and not from the inventory alone."""

from dataclasses import replace

from ..module_utils._platforms import installed_flavour
from ..module_utils._versions import traits
from ._control_keys import secrets_needed, uses_jwt
from ._inventory import Host
from ._settings import Settings
from ._surveys import Surveys

# slurmdbd starts before the controller does, and slurmctld is where the config comes from.
_SELF_RELIANT = frozenset({"controller", "database"})
_WITH_DAEMON = _SELF_RELIANT | {"compute"}


def cast(settings: Settings, lead: str, release: str) -> Settings:
    """Add to each host's roles:

    - "lead" for the controller that the run works through, and "standby" for the others;
    - "served" if it takes its config from the controller, else "configured"; "served_node" if slurmd fetches it;
    - "sackd" if it has no other daemon to fetch that config, or to vouch for its users;
    - "mariadb" for a database host with a server of its own.
    """
    uses_auth_slurm = "auth_key" in secrets_needed(settings)

    def roles(host: Host) -> frozenset[str]:
        has_fetcher = (
            "compute" in host.roles or uses_auth_slurm or ("login" in host.roles and traits(release).has_sackd)
        )
        is_served = settings.control.configless and has_fetcher and _SELF_RELIANT.isdisjoint(host.roles)
        played = {
            "lead": host.name == lead,
            "standby": "controller" in host.roles and host.name != lead,
            "served": is_served,
            "configured": not is_served,
            "sackd": (is_served or uses_auth_slurm) and _WITH_DAEMON.isdisjoint(host.roles),
            "served_node": is_served and "compute" in host.roles,
            "mariadb": "database" in host.roles and settings.control.has_own_mariadb,
        }
        return host.roles - set(played) | {role for role, is_played in played.items() if is_played}

    hosts = {name: replace(host, roles=roles(host)) for name, host in settings.hosts.items()}
    return replace(settings, controller=lead, hosts=hosts)


def expect_jwt(settings: Settings, surveys: Surveys) -> None:
    """Where the JWT plugin has a package of its own, the run installs that, so its lack is no error."""
    if not uses_jwt(settings):
        return
    for survey in (survey for survey in surveys.of.values() if "controller" in survey or "database" in survey):
        flavour = installed_flavour(survey["family"], survey["packages"])
        if flavour and not set(flavour.slurm.get("jwt", [])) <= set(survey["packages"]):
            survey.update(plugins=[*survey["plugins"], "auth_jwt"], awaits_jwt=True)
