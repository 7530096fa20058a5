from tools.derive_lua_tables import PLUGIN, SHARED, render

GETTER = """
static int _get_job_req_field(const job_desc_msg_t *job_desc, const char *name)
{
\tif (job_desc == NULL) {
\t\tlua_pushnil(L);
\t} else if (!xstrcmp(name, "%s")) {
\t\tlua_pushstring(L, job_desc->text);
 \t} else if (!xstrcmp(name, "shared") ||
\t\t   !xstrcmp(name, "oversubscribe")) {
\t\tlua_pushnumber(L, job_desc->shared);
\t} else if (!xstrcmp(name, "memory") && job_desc->memory) {
\t\tlua_pushnumber(L, job_desc->memory);
\t} else {
\t\tlua_pushnil(L);
\t}
}
"""
REGISTRAR = """
static const struct luaL_Reg slurm_functions [] = { { "error", _log }, { NULL, NULL } };
static void _register_slurm_output_functions(lua_State *L)
{
\tlua_setfield(L, -2, "ERROR");
}
"""


def tree(version, field):
    defaults = "void slurm_init_job_desc_msg(job_desc_msg_t *m)\n{\n\tm->shared = NO_VAL16;\n}\n"
    return {"META": f"Version: {version}", PLUGIN: GETTER % field, SHARED: REGISTRAR, "src/api/init_msg.c": defaults}


def test_names_get_their_types_and_releases():
    tables = {}
    exec(render(iter([tree("23.02.1", "new"), tree("22.05.1", "old")])), tables)
    assert set(tables["NAMES"]) == {
        ("NO_VAL16", "request", "22.05", "23.02", "oversubscribe shared"),
        ("number or nil", "request", "22.05", "23.02", "memory"),
        ("string", "request", "22.05", "22.05", "old"),
        ("string", "request", "23.02", "23.02", "new"),
        ("constant", "slurm", "22.05", "23.02", "ERROR"),
        ("function", "slurm", "22.05", "23.02", "error"),
    }
