/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The handle that each hook receives. */
#include <limits.h>

#include "spank-lua.h"

typedef spank_err_t (*getter)(spank_t, const char *, char *, int);
typedef spank_err_t (*setter)(spank_t, const char *, const char *, int);

int push_failure(lua_State *lua, const char *message)
{
	lua_pushnil(lua);
	lua_pushstring(lua, message);
	return 2;
}

int push_status(lua_State *lua, spank_err_t status)
{
	if (status != ESPANK_SUCCESS)
		return push_failure(lua, spank_strerror(status));
	lua_pushboolean(lua, true);
	return 1;
}

void push_strings(lua_State *lua, int count, char **strings)
{
	lua_newtable(lua);
	for (int i = 0; i < count; i++) {
		lua_pushstring(lua, strings[i]);
		lua_rawseti(lua, -2, i + 1);
	}
}

static int get_variable(lua_State *lua, spank_t spank, getter get)
{
	const char *name = luaL_checkstring(lua, 2);

	/* Slurm does not tell the length of a value. */
	for (int size = 4096;; size *= 2) {
		char *value = lua_newuserdata(lua, (size_t)size);
		spank_err_t status = get(spank, name, value, size);

		if (status == ESPANK_SUCCESS) {
			lua_pushstring(lua, value);
			return 1;
		}
		if (status != ESPANK_NOSPACE || size > INT_MAX / 2)
			return push_status(lua, status);
		lua_pop(lua, 1);
	}
}

static int set_variable(lua_State *lua, spank_t spank, setter set)
{
	const char *name = luaL_checkstring(lua, 2);
	const char *value = luaL_checkstring(lua, 3);
	bool overwrite = lua_isboolean(lua, 4) ? lua_toboolean(lua, 4) : luaL_optnumber(lua, 4, 0) != 0;

	return push_status(lua, set(spank, name, value, overwrite));
}

static int job_getenv(lua_State *lua, spank_t spank)
{
	return get_variable(lua, spank, spank_getenv);
}

static int job_setenv(lua_State *lua, spank_t spank)
{
	return set_variable(lua, spank, spank_setenv);
}

static int job_unsetenv(lua_State *lua, spank_t spank)
{
	return push_status(lua, spank_unsetenv(spank, luaL_checkstring(lua, 2)));
}

static int control_getenv(lua_State *lua, spank_t spank)
{
	return get_variable(lua, spank, spank_job_control_getenv);
}

static int control_setenv(lua_State *lua, spank_t spank)
{
	return set_variable(lua, spank, spank_job_control_setenv);
}

static int control_unsetenv(lua_State *lua, spank_t spank)
{
	return push_status(lua, spank_job_control_unsetenv(spank, luaL_checkstring(lua, 2)));
}

static int is_remote(lua_State *lua, spank_t spank)
{
	int remote = spank_remote(spank);

	lua_pushstring(lua, remote < 0 ? "error" : remote ? "yes" : "no");
	return 1;
}

static const struct {
	const char *name;
	int (*call)(lua_State *, spank_t);
} METHODS[] = {
	{ "get_item", item_get },
	{ "getenv", job_getenv },
	{ "setenv", job_setenv },
	{ "unsetenv", job_unsetenv },
	{ "job_control_getenv", control_getenv },
	{ "job_control_setenv", control_setenv },
	{ "job_control_unsetenv", control_unsetenv },
	{ "register_option", option_register },
	{ "getopt", option_get },
	{ "remote", is_remote },
};

/* Its upvalue is an index into METHODS. A handle that a script has kept acts on the hook that runs now. */
static int call_method(lua_State *lua)
{
	lua_Integer method = lua_tointeger(lua, lua_upvalueindex(1));
	spank_t spank = script_of(lua)->spank;

	if (!lua_istable(lua, 1))
		return luaL_error(lua, "call it with a colon, as spank:%s(...)", METHODS[method].name);
	return spank ? METHODS[method].call(lua, spank) : push_failure(lua, "Valid only while a hook runs");
}

static const char *context_name(void)
{
	switch (spank_context()) {
	case S_CTX_LOCAL:
		return "local";
	case S_CTX_REMOTE:
		return "remote";
	case S_CTX_ALLOCATOR:
		return "allocator";
	case S_CTX_SLURMD:
		return "slurmd";
	case S_CTX_JOB_SCRIPT:
		return "job_script";
	default:
		return "error";
	}
}

void handle_push(lua_State *lua)
{
	const struct script *script = script_of(lua);
	char *version = NULL;

	lua_newtable(lua);
	for (size_t method = 0; method < COUNT(METHODS); method++) {
		lua_pushinteger(lua, (lua_Integer)method);
		lua_pushcclosure(lua, call_method, 1);
		lua_setfield(lua, -2, METHODS[method].name);
	}
	lua_pushstring(lua, context_name());
	lua_setfield(lua, -2, "context");
	push_strings(lua, script->argc, script->argv);
	lua_setfield(lua, -2, "args");
	spank_get_item(script->spank, S_SLURM_VERSION, &version);
	lua_pushstring(lua, version);
	lua_setfield(lua, -2, "slurm_version");
	lua_pushlightuserdata(lua, script->spank);
	lua_setfield(lua, -2, "spank");
}
