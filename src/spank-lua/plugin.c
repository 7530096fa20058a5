/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Slurm's entry points. Each passes its hook on to the scripts of one plugstack line. */
#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "spank-lua.h"

SPANK_PLUGIN(lua, 1)

/* Several lines may name this plugin. They share its memory, and are told apart by their argv. */
struct line {
	struct line *next;
	char **argv;
	bool fail_on_error;
	bool all_loaded;
	struct script *scripts;
};

static struct line *lines;

static int by_bytes(const void *left, const void *right)
{
	return strcmp(*(char *const *)left, *(char *const *)right);
}

static int report_folder(const char *path, int error)
{
	if (error == ENOENT)
		return 0;
	slurm_error("lua: cannot read %s: %s", path, strerror(error));
	return 1;
}

static bool load_scripts(struct line *line, const char *pattern, int argc, char **argv)
{
	glob_t found = { 0 };
	int status = glob(pattern, GLOB_NOSORT, report_folder, &found);
	bool all_loaded = status == 0 || status == GLOB_NOMATCH;
	struct script **end = &line->scripts;

	if (status == GLOB_NOMATCH)
		slurm_verbose("lua: no script matches %s", pattern);
	if (status == 0) {
		/* glob would sort by the user's locale. */
		qsort(found.gl_pathv, found.gl_pathc, sizeof(char *), by_bytes);
		for (size_t i = 0; i < found.gl_pathc; i++) {
			if ((*end = script_load(found.gl_pathv[i], argc, argv)))
				end = &(*end)->next;
			else
				all_loaded = false;
		}
	}
	globfree(&found);
	return all_loaded;
}

/* The prolog and epilog run in processes that see no other hook, so any hook may be the one that loads. */
static struct line *line_for(int argc, char **argv)
{
	struct line *line;
	int pattern = argc > 0 && strcmp(argv[0], "failonerror") == 0;

	for (line = lines; line; line = line->next)
		if (line->argv == argv)
			return line;
	if (argc <= pattern) {
		slurm_error("lua: name the scripts in plugstack.conf: lua.so [failonerror] GLOB [ARGUMENT...]");
		return NULL;
	}
	if (!(line = malloc(sizeof(*line))))
		return NULL;
	*line = (struct line){ .next = lines, .argv = argv, .fail_on_error = pattern > 0 };
	lines = line;
	line->all_loaded = load_scripts(line, argv[pattern], argc - pattern - 1, argv + pattern + 1);
	return line;
}

static void forget(struct line *line)
{
	struct line **link = &lines;

	while (*link != line)
		link = &(*link)->next;
	*link = line->next;
	for (struct script *next; line->scripts; line->scripts = next) {
		next = line->scripts->next;
		script_free(line->scripts);
	}
	free(line);
}

/* Every script gets the hook, even after one has failed. */
static int call_scripts(const struct line *line, const char *hook, spank_t spank)
{
	int result = line->fail_on_error && !line->all_loaded ? -1 : 0;

	for (struct script *script = line->scripts; script; script = script->next) {
		enum outcome outcome = script_hook(script, hook, spank);

		if (outcome == FAILED || (outcome == RAISED && line->fail_on_error))
			result = -1;
	}
	return result;
}

static int run(const char *hook, spank_t spank, int argc, char **argv, bool is_last)
{
	struct line *line = line_for(argc, argv);
	int result = line ? call_scripts(line, hook, spank) : -1;

	if (line && is_last)
		forget(line);
	return result;
}

int slurm_spank_init(spank_t spank, int argc, char **argv)
{
	int result = run(__func__, spank, argc, argv, false);

	/* Slurm has dropped this hook, but scripts still define it. */
	if (result == 0 && spank_context() == S_CTX_SLURMD)
		result = run("slurm_spank_slurmd_init", spank, argc, argv, false);
	return result;
}

#define HOOK(name, is_last) \
	int name(spank_t spank, int argc, char **argv) { return run(#name, spank, argc, argv, is_last); }

HOOK(slurm_spank_init_post_opt, false)
HOOK(slurm_spank_local_user_init, false)
HOOK(slurm_spank_user_init, false)
HOOK(slurm_spank_task_init_privileged, false)
HOOK(slurm_spank_task_init, false)
HOOK(slurm_spank_task_post_fork, false)
HOOK(slurm_spank_task_exit, false)
HOOK(slurm_spank_exit, true)
HOOK(slurm_spank_job_prolog, true)
HOOK(slurm_spank_job_epilog, true)
HOOK(slurm_spank_slurmd_exit, true)
