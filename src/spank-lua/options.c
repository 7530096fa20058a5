/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The options that scripts add to srun, sbatch and salloc. */
#include <stdlib.h>
#include <string.h>

#include "spank-lua.h"

enum { NO_ARGUMENT, REQUIRED_ARGUMENT, OPTIONAL_ARGUMENT };

/* Slurm gives a callback nothing but the option's `val`, so that is our `id`, and the script's own is kept here. */
struct option {
	struct option *next;
	struct script *script;
	int id;
	int has_arg;
	/* References into the script's registry. */
	int val;
	int callback;
	char name[];
};

struct use {
	const struct option *option;
	const char *argument;
	bool remote;
};

static struct option *options;
static int last_id;

/* On its way through the environment, an absent argument becomes one of these texts. */
static const char *given_argument(int has_arg, const char *text)
{
	if (has_arg == NO_ARGUMENT || !text)
		return NULL;
	return has_arg == OPTIONAL_ARGUMENT && (!*text || strcmp(text, "(null)") == 0) ? NULL : text;
}

static int call_callback(lua_State *lua)
{
	const struct use *use = lua_touserdata(lua, 1);

	lua_rawgeti(lua, LUA_REGISTRYINDEX, use->option->callback);
	lua_rawgeti(lua, LUA_REGISTRYINDEX, use->option->val);
	lua_pushstring(lua, use->argument);
	lua_pushboolean(lua, use->remote);
	lua_call(lua, 3, 1);
	return 1;
}

static int on_option(int id, const char *argument, int remote)
{
	for (const struct option *option = options; option; option = option->next) {
		struct use use = { option, given_argument(option->has_arg, argument), remote };

		if (option->id == id && option->callback != LUA_REFNIL)
			return script_call(option->script, option->name, call_callback, &use) == SUCCEEDED ? 0 : -1;
	}
	return 0;
}

static void require(lua_State *lua, bool condition, const char *name, const char *rule)
{
	if (!condition)
		luaL_error(lua, "option %s: %s", name, rule);
}

/* The text stays on the stack, which keeps it alive. */
static char *text_field(lua_State *lua, int table, const char *key)
{
	lua_getfield(lua, table, key);
	return (char *)lua_tostring(lua, -1);
}

/* Check the option table at `table`. This leaves its fields on the stack, with val and the callback on top. */
static struct spank_option read_option(lua_State *lua, int table)
{
	struct spank_option option = { .cb = on_option };
	const char *name;
	lua_Number has_arg;

	if (!lua_istable(lua, table))
		luaL_error(lua, "an option must be a table with name and usage, not a %s", luaL_typename(lua, table));
	name = option.name = text_field(lua, table, "name");
	if (!name || !*name)
		luaL_error(lua, "an option has no name");
	require(lua, *name != '-' && !strpbrk(name, "=: \t\n"), name, "name must have no leading dash, space, = or :");
	require(lua, strlen(name) <= SPANK_OPTION_MAXLEN, name, "name is too long for Slurm");
	option.usage = text_field(lua, table, "usage");
	require(lua, option.usage, name, "usage must be a string");
	option.arginfo = text_field(lua, table, "arginfo");
	require(lua, option.arginfo || lua_isnil(lua, -1), name, "arginfo must be a string");

	lua_getfield(lua, table, "has_arg");
	has_arg = lua_isnumber(lua, -1) ? lua_tonumber(lua, -1) : lua_toboolean(lua, -1);
	require(lua, lua_isnumber(lua, -1) || lua_isboolean(lua, -1) || lua_isnil(lua, -1), name,
		"has_arg must be a number or a boolean");
	require(lua, has_arg == 0 || has_arg == 1 || has_arg == 2, name, "has_arg must be 0, 1 or 2");
	option.has_arg = (int)has_arg;

	/* Scripts in use give a string here, which counts as 0. */
	lua_getfield(lua, table, "val");
	lua_pushinteger(lua, lua_tointeger(lua, -1));

	lua_getfield(lua, table, "cb");
	if (lua_type(lua, -1) == LUA_TSTRING) {
		push_global(lua, lua_tostring(lua, -1));
		if (!lua_isfunction(lua, -1))
			luaL_error(lua, "option %s: cb names %s, which is no global function", name, lua_tostring(lua, -2));
		lua_remove(lua, -2);
	}
	require(lua, lua_isfunction(lua, -1) || lua_isnil(lua, -1), name, "cb must be a function or its name");
	return option;
}

static spank_err_t add_option(lua_State *lua, int table, spank_t spank)
{
	struct spank_option read = read_option(lua, table);
	int callback = luaL_ref(lua, LUA_REGISTRYINDEX);
	int val = luaL_ref(lua, LUA_REGISTRYINDEX);
	struct script *script = script_of(lua);
	struct option *option;
	spank_err_t status;

	/* Slurm would only say that lua.so clashes with lua.so. */
	for (option = options; option; option = option->next) {
		if (strcmp(option->name, read.name) != 0)
			continue;
		if (option->script == script)
			return ESPANK_SUCCESS;
		slurm_error("lua: %s: option %s is taken by %s", script->path, read.name, option->script->path);
		return ESPANK_BAD_ARG;
	}
	read.val = ++last_id;
	if ((status = spank_option_register(spank, &read)) != ESPANK_SUCCESS)
		return status;
	if (!(option = malloc(sizeof(*option) + strlen(read.name) + 1)))
		return ESPANK_ERROR;
	*option = (struct option){ options, script, read.val, read.has_arg, val, callback };
	strcpy(option->name, read.name);
	options = option;
	return ESPANK_SUCCESS;
}

/* Check each entry of the global spank_options and, given a handle, register it. */
static void read_declared(lua_State *lua, spank_t spank)
{
	int list = lua_gettop(lua) + 1;

	push_global(lua, "spank_options");
	if (lua_istable(lua, list)) {
		int count = 0;

		for (lua_pushnil(lua); lua_next(lua, list); lua_pop(lua, 1)) {
			if (lua_type(lua, -2) != LUA_TNUMBER)
				luaL_error(lua, "spank_options must be a list of tables, as { {name = ..., usage = ...} }");
			count++;
		}
		for (int i = 1; i <= count; i++) {
			lua_rawgeti(lua, list, i);
			if (spank)
				add_option(lua, list + 1, spank);
			else
				read_option(lua, list + 1);
			lua_settop(lua, list);
		}
	} else if (!lua_isnil(lua, list)) {
		luaL_error(lua, "spank_options must be a list of tables, not a %s", luaL_typename(lua, list));
	}
	lua_pop(lua, 1);
}

void options_check_declared(lua_State *lua)
{
	read_declared(lua, NULL);
}

void options_register_declared(lua_State *lua)
{
	read_declared(lua, script_of(lua)->spank);
}

void options_forget(const struct script *script)
{
	for (struct option **link = &options, *option; (option = *link);) {
		if (option->script == script) {
			*link = option->next;
			free(option);
		} else {
			link = &option->next;
		}
	}
}

int option_register(lua_State *lua, spank_t spank)
{
	return push_status(lua, add_option(lua, 2, spank));
}

int option_get(lua_State *lua, spank_t spank)
{
	struct spank_option option = read_option(lua, 2);
	char *argument = NULL;
	spank_err_t status = spank_option_getopt(spank, &option, &argument);

	if (status == ESPANK_ERROR)
		return push_failure(lua, "The option was not given");
	if (status != ESPANK_SUCCESS || !given_argument(option.has_arg, argument))
		return push_status(lua, status);
	lua_pushstring(lua, argument);
	return 1;
}
