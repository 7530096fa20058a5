import random

import pytest

from plugins.module_utils._collectd_site import config_texts, loaded_plugins


@pytest.mark.parametrize("seed", range(20))
def test_includes_are_followed_however_they_are_written(tmp_path, seed):
    rng, folder, main = random.Random(seed), tmp_path / "conf.d", tmp_path / "main"
    folder.mkdir()
    (folder / "a.conf").write_text(f'Include "{main}"\n' + rng.choice(["LoadPlugin csv", '\t<loadplugin "csv">']))
    (folder / "b.old").write_text("LoadPlugin network\n")
    (folder / ".hidden.conf").write_text("LoadPlugin exec\n")
    include, reads = rng.choice(
        [
            (f'Include "{folder}"', {"csv", "network"}),
            (f'  include\t"{folder}/*.conf"  # ours', {"csv"}),
            (f'<Include "{folder}">\n#Filter "*"\n\tFilter "*.conf"\n</Include>', {"csv"}),
            (f'#Include "{folder}"', set()),
        ]
    )
    lines = [include, "#LoadPlugin write_prometheus", "LoadPlugin cpu", "<Plugin rrdtool>\n</Plugin>"]
    rng.shuffle(lines)
    main.write_bytes("\n".join(lines).replace("\n", rng.choice(["\n", "\r\n"])).encode())
    plugins = loaded_plugins(config_texts(str(main)))
    assert set(plugins) == reads | {"cpu"}
    assert not reads or plugins["csv"] == f"{folder}/a.conf, line 2"


def test_a_block_loads_its_plugin_under_autoload():
    assert list(loaded_plugins({"main": "AutoLoadPlugin true\n<Plugin write_prometheus>\n"})) == ["write_prometheus"]
