/* SPDX-License-Identifier: GPL-3.0-or-later */
/* spank:get_item(NAME [, ID]) */
#include <string.h>
#include <sys/wait.h>

#include "spank-lua.h"

/* Slurm's NO_VAL. */
#define UNSET UINT32_C(0xfffffffe)

_Static_assert(sizeof(uid_t) == 4 && sizeof(gid_t) == 4 && sizeof(pid_t) == 4, "IDs are read as 32 bits");

/* Each reader asks Slurm for one shape of item and, if it is there, pushes it. */
typedef spank_err_t (*reader)(lua_State *, spank_t, spank_item_t);

#define READER(name, type, push) \
	static spank_err_t name(lua_State *lua, spank_t spank, spank_item_t item) \
	{ \
		type value = 0; \
		spank_err_t status = spank_get_item(spank, item, &value); \
		push(lua, value); \
		return status; \
	}

READER(read_u16, uint16_t, lua_pushinteger)
READER(read_u32, uint32_t, lua_pushinteger)
READER(read_i32, int32_t, lua_pushinteger)
READER(read_i64, int64_t, lua_pushinteger)
READER(read_string, char *, lua_pushstring)

static spank_err_t read_array_task(lua_State *lua, spank_t spank, spank_item_t item)
{
	spank_err_t status = read_u32(lua, spank, item);

	return status == ESPANK_SUCCESS && lua_tointeger(lua, -1) == UNSET ? ESPANK_NOT_AVAIL : status;
}

static spank_err_t read_task_id(lua_State *lua, spank_t spank, spank_item_t item)
{
	lua_Integer given = luaL_checkinteger(lua, 3);
	uint32_t tasks, id = 0;
	spank_err_t status = spank_get_item(spank, S_JOB_LOCAL_TASK_COUNT, &tasks);

	if (status != ESPANK_SUCCESS)
		return status;
	/* Slurm would read one past the end of its list of tasks. */
	if (given < 0 || given > INT32_MAX || (item == S_JOB_LOCAL_TO_GLOBAL_ID && given >= tasks))
		return ESPANK_NOEXIST;
	status = spank_get_item(spank, item, (int32_t)given, &id);
	lua_pushinteger(lua, id);
	return status;
}

static spank_err_t read_argv(lua_State *lua, spank_t spank, spank_item_t item)
{
	int argc = 0;
	char **argv = NULL;
	spank_err_t status = spank_get_item(spank, item, &argc, &argv);

	push_strings(lua, argv ? argc : 0, argv);
	return status;
}

static spank_err_t read_environment(lua_State *lua, spank_t spank, spank_item_t item)
{
	char **entry = NULL;
	spank_err_t status = spank_get_item(spank, item, &entry);

	lua_newtable(lua);
	for (; entry && *entry; entry++) {
		const char *equals = strchr(*entry, '=');

		if (!equals)
			continue;
		lua_pushlstring(lua, *entry, (size_t)(equals - *entry));
		lua_pushstring(lua, equals + 1);
		lua_rawset(lua, -3);
	}
	return status;
}

static spank_err_t read_groups(lua_State *lua, spank_t spank, spank_item_t item)
{
	gid_t *groups = NULL;
	int count = 0;
	spank_err_t status = spank_get_item(spank, item, &groups, &count);

	lua_newtable(lua);
	for (int i = 0; groups && i < count; i++) {
		lua_pushinteger(lua, groups[i]);
		lua_rawseti(lua, -2, i + 1);
	}
	return status;
}

static void push_integer_if(lua_State *lua, bool condition, int value)
{
	if (condition)
		lua_pushinteger(lua, value);
	else
		lua_pushnil(lua);
}

static spank_err_t read_exit_status(lua_State *lua, spank_t spank, spank_item_t item)
{
	int raw = 0;
	spank_err_t status = spank_get_item(spank, item, &raw);

	lua_pushinteger(lua, raw);
	push_integer_if(lua, WIFEXITED(raw), WEXITSTATUS(raw));
	push_integer_if(lua, WIFSIGNALED(raw), WTERMSIG(raw));
	push_integer_if(lua, WIFSIGNALED(raw), WCOREDUMP(raw) != 0);
	return status;
}

#define ITEM(name, read) { #name, name, read }

static const struct {
	const char *name;
	spank_item_t item;
	reader read;
} ITEMS[] = {
	ITEM(S_JOB_UID, read_u32),
	ITEM(S_JOB_GID, read_u32),
	ITEM(S_JOB_SUPPLEMENTARY_GIDS, read_groups),
	ITEM(S_JOB_ID, read_u32),
	/* Signed, since scripts know the batch and extern steps by their negative IDs. */
	ITEM(S_JOB_STEPID, read_i32),
	ITEM(S_JOB_ARRAY_ID, read_u32),
	ITEM(S_JOB_ARRAY_TASK_ID, read_array_task),
	ITEM(S_JOB_NNODES, read_u32),
	ITEM(S_JOB_NODEID, read_u32),
	ITEM(S_JOB_LOCAL_TASK_COUNT, read_u32),
	ITEM(S_JOB_TOTAL_TASK_COUNT, read_u32),
	ITEM(S_JOB_NCPUS, read_u16),
	ITEM(S_JOB_ARGV, read_argv),
	ITEM(S_JOB_ENV, read_environment),
	ITEM(S_JOB_ALLOC_CORES, read_string),
	ITEM(S_JOB_ALLOC_MEM, read_i64),
	ITEM(S_JOB_PID_TO_GLOBAL_ID, read_task_id),
	ITEM(S_JOB_PID_TO_LOCAL_ID, read_task_id),
	ITEM(S_JOB_LOCAL_TO_GLOBAL_ID, read_task_id),
	ITEM(S_JOB_GLOBAL_TO_LOCAL_ID, read_task_id),
	ITEM(S_STEP_CPUS_PER_TASK, read_u32),
	ITEM(S_STEP_ALLOC_CORES, read_string),
	ITEM(S_STEP_ALLOC_MEM, read_i64),
	ITEM(S_TASK_ID, read_i32),
	ITEM(S_TASK_GLOBAL_ID, read_u32),
	ITEM(S_TASK_PID, read_i32),
	ITEM(S_TASK_EXIT_STATUS, read_exit_status),
	ITEM(S_SLURM_RESTART_COUNT, read_u32),
	ITEM(S_SLURM_VERSION, read_string),
	ITEM(S_SLURM_VERSION_MAJOR, read_string),
	ITEM(S_SLURM_VERSION_MINOR, read_string),
	ITEM(S_SLURM_VERSION_MICRO, read_string),
};

int item_get(lua_State *lua, spank_t spank)
{
	const char *name = luaL_checkstring(lua, 2);
	int arguments = lua_gettop(lua);

	for (size_t i = 0; i < COUNT(ITEMS); i++) {
		if (strcmp(ITEMS[i].name, name) == 0) {
			spank_err_t status = ITEMS[i].read(lua, spank, ITEMS[i].item);

			return status == ESPANK_SUCCESS ? lua_gettop(lua) - arguments : push_status(lua, status);
		}
	}
	return luaL_error(lua, "there is no item %s; spank-lua(8) lists them", name);
}
