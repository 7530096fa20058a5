from tests.cluster.spank import PLUGIN, check_lua_scripts


def test_lua_scripts_run_with_a_plugin_that_only_the_controller_compiled(cluster):
    users = [name for name in cluster.hosts if name != "ctl"]
    check_lua_scripts(cluster, "login", "n02")
    assert [name for name in cluster.hosts if cluster.host(name).exists("gcc")] == ["ctl"]
    assert len({cluster.sh(name, f"sha256sum {PLUGIN}") for name in users}) == 1
    # Like a package, the plugin outlasts its last script.
    for name in users:
        cluster.sh(name, f"rm {PLUGIN}")
