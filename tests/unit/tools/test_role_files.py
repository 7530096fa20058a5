import pytest
import yaml

from plugins.plugin_utils._variables import VARIABLES
from tools import role_specs, role_tasks


def test_generated_files_are_up_to_date():
    texts = role_tasks.files() | role_specs.files()
    assert set(role_tasks.FOLDER.iterdir()) <= set(texts), "run: make docs"
    assert [path for path, text in texts.items() if not path.exists() or path.read_text() != text] == [], "make docs"


def test_specs_leave_the_values_to_our_own_readers():
    specs = [yaml.safe_load(text)["argument_specs"] for text in role_specs.files().values()]
    assert all(list(spec) == ["main"] for spec in specs)
    options = {name: option for spec in specs for name, option in spec["main"]["options"].items()}
    assert {"slurm_config", "slurm_database_password"} < set(options) < set(VARIABLES)
    assert all(set(option) == {"type", "description"} and option["type"] == "raw" for option in options.values())


@pytest.mark.parametrize("keyword", ["serial: 1", "strategy: free", "pre_tasks: []", "gather_facts: true"])
def test_play_that_tasks_cannot_stand_for_stops_the_tool(tmp_path, keyword):
    (tmp_path / "site.yml").write_text(f"- {{name: New, hosts: all, {keyword}}}")
    with pytest.raises(SystemExit, match=f"'New' sets {keyword.partition(':')[0]}"):
        role_tasks.files(tmp_path / "site.yml")


def test_different_plays_of_one_name_stop_the_tool(tmp_path):
    (tmp_path / "site.yml").write_text("[{name: New, hosts: all}, {name: New, hosts: all, become: true}]")
    with pytest.raises(SystemExit, match="different names"):
        role_tasks.files(tmp_path / "site.yml")
