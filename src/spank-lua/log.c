/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The global table SPANK. */
#include "spank-lua.h"

static const struct {
	const char *name;
	void (*write)(const char *format, ...);
} LEVELS[] = {
	{ "log_error", slurm_error },	{ "log_user", slurm_spank_log }, { "log_info", slurm_info },
	{ "log_verbose", slurm_verbose }, { "log_debug", slurm_debug },	 { "log_debug2", slurm_debug2 },
	{ "log_debug3", slurm_debug3 },
};

/* Its upvalues are string.format and an index into LEVELS. */
static int log_message(lua_State *lua)
{
	luaL_checkstring(lua, 1);
	lua_pushvalue(lua, lua_upvalueindex(1));
	lua_insert(lua, 1);
	if (lua_pcall(lua, lua_gettop(lua) - 1, 1, 0) != 0)
		return luaL_error(lua, "cannot format the message: %s", lua_tostring(lua, -1));
	LEVELS[lua_tointeger(lua, lua_upvalueindex(2))].write("%s", lua_tostring(lua, -1));
	return 0;
}

void log_open(lua_State *lua)
{
	lua_getglobal(lua, "string");
	lua_newtable(lua);
	for (size_t level = 0; level < COUNT(LEVELS); level++) {
		lua_getfield(lua, -2, "format");
		lua_pushinteger(lua, (lua_Integer)level);
		lua_pushcclosure(lua, log_message, 2);
		lua_setfield(lua, -2, LEVELS[level].name);
	}
	lua_pushinteger(lua, 0);
	lua_setfield(lua, -2, "SUCCESS");
	lua_pushinteger(lua, -1);
	lua_setfield(lua, -2, "FAILURE");
	lua_setglobal(lua, "SPANK");
	lua_pop(lua, 1);
}
