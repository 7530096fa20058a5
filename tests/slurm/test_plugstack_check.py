"""The plugstack checker against a real user's sbatch."""

import json

BUILD = r"""
mkdir -p /opt/p /etc/slurm/d; cd /opt/p
printf 'ClusterName=lab\nSlurmctldHost=ctl\n' >/etc/slurm/slurm.conf
hook='int slurm_spank_init(spank_t s, int c, char **v) { slurm_debug("a"); return 0; }'
head='#include <slurm/spank.h>
SPANK_PLUGIN(p, 1)'
build() { name=$1; code=$2; shift 2; echo "$code" | gcc -shared -fPIC -x c - -o $name.so "$@"; }
build good "$head $hook" -Wl,-z,now
build hookless "$head"
build library 'int helper(void) { return 0; }'
build old 'char plugin_name[] = "p", plugin_type[] = "spank"; unsigned plugin_version = 0x150808;
    int slurm_spank_init(void) { return 0; }'
cp library.so libgone.so
build needy "$head $hook" -L. -Wl,--no-as-needed -lgone
rm libgone.so
gone='int gone(void); int slurm_spank_job_prolog(spank_t s, int c, char **v) { return gone(); }'
build lazy "$head $gone" -Wl,-z,lazy
build eager "$head $gone" -Wl,-z,now
install -m 600 good.so private.so
cp good.so /usr/lib/*/slurm-wlm/
echo text >text.so
echo 'required /opt/p/old.so' >/etc/slurm/d/old.conf
echo 'required /opt/p/good.so' >/etc/slurm/d/good.conf
install -m 600 /etc/slurm/d/good.conf /etc/slurm/d/private.conf
"""
JUDGE = """
import json, subprocess
from plugins.module_utils._lua.on_host import Host
host, path, results = Host(), "/etc/slurm/plugstack.conf", []
for text in {texts!r}:
    open(path, "wb").write(text.encode())
    done = subprocess.run("ulimit -n 200; runuser -u alice -- sbatch -V", shell=True, capture_output=True)
    works = done.returncode == 0 and b"Invalid line" not in done.stderr
    results.append([works, [f.severity + " " + f.rule for f in host.check_plugstack(path)]])
print(json.dumps(results))
"""
CASES = {
    "required /opt/p/good.so a=1 # b": [],
    "\trequired\tgood.so": [],
    "include d/g*.conf\ninclude none/*": [],
    "include absent.conf": ["warning include"],
    "required /opt/p/absent.so": ["error missing-plugin"],
    "required absent.so": ["error missing-plugin"],
    "optional absent.so": ["warning missing-plugin"],
    # After an upgrade, a plugin for the old Slurm stopped every sbatch.
    "required /opt/p/old.so": ["error plugin-version"],
    "optional /opt/p/old.so": ["warning plugin-version"],
    "include /etc/slurm/d/o*": ["error plugin-version"],
    "required /opt/p/needy.so": ["error unloadable-plugin"],
    "required /opt/p/text.so": ["error unloadable-plugin"],
    "required /opt/p/eager.so": ["error unloadable-plugin"],
    "required /opt/p": ["error unloadable-plugin"],
    "required /opt/p/lazy.so": ["warning undefined-symbol"],
    "required /opt/p/library.so": ["error not-a-plugin"],
    "required /opt/p/hookless.so": ["error not-a-plugin"],
    "required /opt/p/private.so": ["error permissions"],
    "include d/private.conf": ["error permissions"],
    "required good.so\nrequired good.so": ["warning repeated-plugin"],
    "Required good.so": ["error syntax"],
    "required": ["error syntax"],
    "required good.so\r\n": ["error syntax"],
    "\ufeffrequired good.so": ["error syntax"],
    'required "good.so"': ["error syntax"],
    "required good.so " + "x" * 4100: ["error syntax"],
    "include plugstack.conf": ["error include"],
}


def test_an_error_is_what_breaks_sbatch(slurm_host):
    slurm_host.run(BUILD)
    results = json.loads(slurm_host.python(JUDGE.format(texts=list(CASES))))
    expected = {text[:50]: [not any(f.startswith("error") for f in found), found] for text, found in CASES.items()}
    assert dict(zip(expected, results, strict=True)) == expected

    upgrade = """
from plugins.module_utils._lua.on_host import Host
print(Host("26.05").check_plugstack("/draft.conf", {"/draft.conf": "required good.so"})[0].message)
"""
    assert f"built for Slurm {slurm_host.version}; rebuild it for 26.05" in slurm_host.python(upgrade)
