from tools.derive_tables import read_tree, render

READER = """
s_p_options_t slurm_conf_options[] = {
    %s
    /* {"Commented", S_P_STRING}, */
    {"SchedulerParameters", S_P_STRING},
    {"NodeName", S_P_ARRAY, _node, NULL},
    {NULL}
};
static int _node(void **dest)
{
    static s_p_options_t _node_options[] = { {"CPUs", S_P_UINT16}, {NULL} };
    tbl = s_p_hashtbl_create(_node_options);
}
void load(void)
{
    s_p_get_string(&conf->sched_params, "SchedulerParameters", tbl);
    s_p_get_string(&conf->other, "Other", tbl);
    xstrcasestr(conf->sched_params, "window=");
    xstrcasestr(conf->sched_params, "hidden");
}
"""
PAGE = ".TP\n\\fBSchedulerParameters\\fR\n.RS\n.TP\n\\fBWindow\\fR=\\#\n.RE\n.TP\n\\fBOther\\fR\n.RS\n.TP\n\\fBno\\fR\n"


def source(folder, version, keys, plugin):
    files = {
        "META": f"  Version:\t{version}\n",
        "src/common/read_config.c": READER % keys,
        f"src/plugins/select/{plugin}/Makefile.am": f"pkglib_LTLIBRARIES = select_{plugin}.la\n",
        "doc/man/man5/slurm.conf.5": PAGE,
        "doc/man/man5/slurmdbd.conf.5": "",
        "doc/man/man5/gres.conf.5": "",
    }
    for name, text in files.items():
        (folder / version / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / version / name).write_text(text)
    return read_tree(str(folder / version), None)


def test_each_name_gets_its_type_and_run_of_releases(tmp_path):
    new = source(tmp_path, "31.05.2", '{"Old", S_P_BOOLEAN, _defunct_option},', "new")
    old = source(tmp_path, "30.11.1", '{"OLD", S_P_BOOLEAN},', "old")
    tables = {}
    exec(render(iter([new, old])), tables)
    assert tables["SOURCES"] == ("30.11.1", "31.05.2")
    assert tables["KEYS"] == (
        ("slurm.conf", "", "boolean", "30.11", "30.11", "Old"),
        ("slurm.conf", "", "defunct", "31.05", "31.05", "Old"),
        ("slurm.conf", "", "line", "30.11", "31.05", "NodeName"),
        ("slurm.conf", "", "string", "30.11", "31.05", "SchedulerParameters"),
        ("slurm.conf", "NodeName", "uint16", "30.11", "31.05", "CPUs"),
    )
    assert tables["FLAGS"] == (("SchedulerParameters", "30.11", "31.05", "hidden Window=#"),)
    assert tables["PLUGINS"] == (("select", "30.11", "30.11", "old"), ("select", "31.05", "31.05", "new"))
