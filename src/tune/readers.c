#include "tune/readers.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/environment.h"
#include "os/file.h"
#include "probe/runtimes/runtimes.h"
#include "run/case_env.h"

/* A larger argument is data, and no script. */
enum { LARGEST_SCRIPT = 1 << 20 };
/* Nearly all the names have it, so one pass over gigabytes of libraries finds those. */
#define COMMON_PART "_THREADS"

static void find_names(const char *bytes, size_t size, const struct tb_dict *names,
		       struct tb_strings *found)
{
	const char *end = bytes + size;
	for (const char *at = bytes;
	     (at = memmem(at, (size_t)(end - at), COMMON_PART, strlen(COMMON_PART))); at++) {
		TB_EACH(name, names) {
			const char *part = strstr(name->name, COMMON_PART);
			const char *start = part && at - bytes >= part - name->name
						    ? at - (part - name->name)
						    : NULL;
			if (start && strlen(name->name) <= (size_t)(end - start) &&
			    memcmp(start, name->name, strlen(name->name)) == 0)
				tb_strings_add_once(found, name->name);
		}
	}
	TB_EACH(name, names)
		if (!strstr(name->name, COMMON_PART) &&
		    memmem(bytes, size, name->name, strlen(name->name)))
			tb_strings_add_once(found, name->name);
}

static void find_in_file(const char *path, off_t largest, const struct tb_dict *names,
			 struct tb_strings *found)
{
	struct stat status;
	if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
	    (largest && status.st_size > largest))
		return;
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	size_t size = (size_t)status.st_size;
	void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (bytes != MAP_FAILED) {
		find_names(bytes, size, names, found);
		munmap(bytes, size);
	}
	if (fd >= 0)
		close(fd);
}

static void find_in_command(const struct tb_program *program, const struct tb_dict *names,
			    struct tb_strings *found)
{
	char *line =
		program->server ? tb_strdup(program->server) : tb_strings_join(&program->argv, " ");
	find_names(line, strlen(line), names, found);
	for (char *rest = line; rest;)
		find_in_file(strsep(&rest, " "), LARGEST_SCRIPT, names, found);
	free(line);
}

/* Python's source is not mapped, so a package shows only by the folder of its compiled parts. */
static void find_python_packages(const char *path, struct tb_strings *found)
{
	bool is_python = tb_after(tb_base_name(path), "python") != NULL;
	TB_EACH_RUNTIME(runtime) {
		bool is_pure = runtime->sign == TB_PYTHON_POOL && !runtime->only_counts;
		if (runtime->set_by &&
		    (tb_has_word(path, "/", runtime->name) || (is_pure && is_python)))
			tb_strings_add_once(found, runtime->set_by);
	}
}

struct tb_dict tb_settings_that_are_read(const struct tb_machine *machine, const struct tb_case *of,
					 const struct tb_strings *code_files)
{
	struct tb_dict all = tb_case_settings(of), read = { 0 };
	struct tb_strings found = { 0 };
	/* Programs of every kind ask for this one. */
	tb_strings_add(&found, TB_OPENMP_THREADS);
	if (all.count > of->variables.count) {
		find_in_command(of->program, &all, &found);
		TB_EACH(path, code_files) {
			find_in_file(*path, 0, &all, &found);
			find_python_packages(*path, &found);
		}
	}
	TB_EACH(setting, &all)
		if (code_files->count == 0 || tb_strings_has(&found, setting->name) ||
		    tb_dict_find(&of->variables, setting->name) ||
		    tb_env_get(&machine->env, setting->name))
			tb_dict_set_shown(&read, setting);
	tb_strings_free(&found);
	tb_dict_free(&all);
	return read;
}
