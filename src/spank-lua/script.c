/* SPDX-License-Identifier: GPL-3.0-or-later */
/* One script in a Lua state of its own. Lua is entered only through script_call, so no error can abort Slurm. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "spank-lua.h"

/* The collection also tells this plugin from another lua.so by this text. */
static const char SCRIPT_KEY[] = "spank-lua.script";

struct script *script_of(lua_State *lua)
{
	struct script *script;

	lua_getfield(lua, LUA_REGISTRYINDEX, SCRIPT_KEY);
	script = lua_touserdata(lua, -1);
	lua_pop(lua, 1);
	return script;
}

/* `body` finds `data` at index 1, and returns what the script returned. A negative number is a failure. */
enum outcome script_call(struct script *script, const char *what, lua_CFunction body, const void *data)
{
	lua_State *lua = script->lua;
	enum outcome outcome;

	lua_pushcfunction(lua, body);
	lua_pushlightuserdata(lua, (void *)data);
	if (lua_pcall(lua, 1, 1, 0) == 0) {
		outcome = lua_tonumber(lua, -1) < 0 ? FAILED : SUCCEEDED;
	} else {
		const char *message = lua_tostring(lua, -1);

		slurm_error("lua: %s: %s: %s", script->path, what, message ? message : "raised a value that is no string");
		outcome = RAISED;
	}
	lua_pop(lua, 1);
	return outcome;
}

/* Slurm loads plugins with local symbols, but C modules such as posix expect Lua's to be global. */
static void share_lua_symbols(void)
{
	static void *library;
	Dl_info found;

	if (!library && dladdr((void *)lua_newstate, &found))
		library = dlopen(found.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
}

/* The user controls LUA_PATH and the current folder, so only Lua's absolute defaults are searched. */
static void set_search_path(lua_State *lua, const char *field, const char *defaults)
{
	const char *separator = "";
	luaL_Buffer path;

	lua_getglobal(lua, "package");
	luaL_buffinit(lua, &path);
	while (*defaults) {
		size_t length = strcspn(defaults, ";");

		if (*defaults == '/') {
			luaL_addstring(&path, separator);
			luaL_addlstring(&path, defaults, length);
			separator = ";";
		}
		defaults += length + (defaults[length] == ';');
	}
	luaL_pushresult(&path);
	lua_setfield(lua, -2, field);
	lua_pop(lua, 1);
}

static int load(lua_State *lua)
{
	const struct script *script = lua_touserdata(lua, 1);

	lua_setfield(lua, LUA_REGISTRYINDEX, SCRIPT_KEY);
	luaL_openlibs(lua);
	set_search_path(lua, "path", LUA_PATH_DEFAULT);
	set_search_path(lua, "cpath", LUA_CPATH_DEFAULT);
	log_open(lua);
	if (luaL_loadfile(lua, script->path) != 0)
		return lua_error(lua);
	lua_call(lua, 0, 0);
	options_check_declared(lua);
	return 0;
}

struct script *script_load(const char *path, int argc, char **argv)
{
	struct script *script = calloc(1, sizeof(*script) + strlen(path) + 1);

	if (!script || !(script->lua = luaL_newstate())) {
		slurm_error("lua: %s: not loaded: out of memory", path);
		free(script);
		return NULL;
	}
	strcpy(script->path, path);
	script->argc = argc;
	script->argv = argv;
	share_lua_symbols();
	if (script_call(script, "not loaded", load, script) == SUCCEEDED)
		return script;
	script_free(script);
	return NULL;
}

static int call_hook(lua_State *lua)
{
	const char *hook = lua_touserdata(lua, 1);

	if (strcmp(hook, "slurm_spank_init") == 0)
		options_register_declared(lua);
	push_global(lua, hook);
	if (lua_isnil(lua, -1))
		return 0;
	handle_push(lua);
	lua_call(lua, 1, 1);
	return 1;
}

enum outcome script_hook(struct script *script, const char *hook, spank_t spank)
{
	enum outcome outcome;

	script->spank = spank;
	outcome = script_call(script, hook, call_hook, hook);
	script->spank = NULL;
	if (outcome == FAILED)
		slurm_verbose("lua: %s: %s returned a failure", script->path, hook);
	return outcome;
}

/* Without metamethods, since a script in strict mode raises on a name that it has not defined. */
void push_global(lua_State *lua, const char *name)
{
#if LUA_VERSION_NUM >= 502
	lua_pushglobaltable(lua);
#else
	lua_pushvalue(lua, LUA_GLOBALSINDEX);
#endif
	lua_pushstring(lua, name);
	lua_rawget(lua, -2);
	lua_remove(lua, -2);
}

void script_free(struct script *script)
{
	options_forget(script);
	lua_close(script->lua);
	free(script);
}
