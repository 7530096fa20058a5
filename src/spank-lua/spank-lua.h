/* SPDX-License-Identifier: GPL-3.0-or-later */
#ifndef SPANK_LUA_H
#define SPANK_LUA_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>
#include <slurm/spank.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Slurm's own symbols share a namespace with ours. */
#pragma GCC visibility push(hidden)

struct script {
	struct script *next;
	lua_State *lua;
	/* The words after the glob, which Slurm owns. */
	int argc;
	char **argv;
	/* Slurm's handle lives only as long as a hook runs; NULL at other times. */
	spank_t spank;
	char path[];
};

enum outcome { SUCCEEDED, FAILED, RAISED };

/* script.c */
struct script *script_load(const char *path, int argc, char **argv);
enum outcome script_call(struct script *script, const char *what, lua_CFunction body, const void *data);
enum outcome script_hook(struct script *script, const char *hook, spank_t spank);
void script_free(struct script *script);
struct script *script_of(lua_State *lua);
void push_global(lua_State *lua, const char *name);

/* handle.c */
void handle_push(lua_State *lua);
int push_failure(lua_State *lua, const char *message);
int push_status(lua_State *lua, spank_err_t status);
void push_strings(lua_State *lua, int count, char **strings);

/* items.c */
int item_get(lua_State *lua, spank_t spank);

/* log.c */
void log_open(lua_State *lua);

/* options.c */
void options_check_declared(lua_State *lua);
void options_register_declared(lua_State *lua);
void options_forget(const struct script *script);
int option_register(lua_State *lua, spank_t spank);
int option_get(lua_State *lua, spank_t spank);

#pragma GCC visibility pop

#endif
