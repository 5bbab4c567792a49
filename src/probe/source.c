#include "probe/source.h"

#include <poll.h>
#include <signal.h>
#include <sys/wait.h>

#include "os/clock.h"
#include "os/environment.h"
#include "os/file.h"
#include "process/spawn.h"

enum { PATIENCE_MS = 10000, POLL_MS = 100, MOST_OUTPUT = 64 << 20 };

static const struct service {
	const char *commit, *branches[2];
} services[] = {
	{ "GITHUB_SHA", { "GITHUB_HEAD_REF", "GITHUB_REF_NAME" } },
	{ "CI_COMMIT_SHA", { "CI_COMMIT_REF_NAME" } },
	{ "BUILDKITE_COMMIT", { "BUILDKITE_BRANCH" } },
	{ "CIRCLE_SHA1", { "CIRCLE_BRANCH" } },
	{ "BUILD_SOURCEVERSION", { "BUILD_SOURCEBRANCHNAME" } },
	{ "GIT_COMMIT", { "BRANCH_NAME", "GIT_BRANCH" } },
};

/* A new string, or NULL if it is unset or empty. */
static char *variable(const char *name)
{
	const char *value = name ? getenv(name) : NULL;
	return value && *value ? tb_strdup(value) : NULL;
}

/* Buildkite may give HEAD, and git gives (initial). */
static bool is_hash(const char *text)
{
	return text && *text && text[strspn(text, "0123456789abcdef")] == '\0';
}

static void read_until_closed(int *fd, struct tb_text *output)
{
	int64_t deadline = tb_now_ns() + PATIENCE_MS * (TB_NS_PER_SECOND / 1000);
	while (*fd >= 0 && tb_now_ns() < deadline) {
		poll(&(struct pollfd){ *fd, POLLIN, 0 }, 1, POLL_MS);
		tb_drain_pipe(fd, output, MOST_OUTPUT, false);
	}
}

/* A new string; empty outside a repository. It takes no lock and starts no daemon. */
static char *git_status(void)
{
	static const char *const argv[] = { "git",
					    "--no-optional-locks",
					    "-c",
					    "core.fsmonitor=false",
					    "status",
					    "--porcelain=v2",
					    "--branch",
					    "--no-ahead-behind",
					    "--untracked-files=no",
					    NULL };
	struct tb_strings env = tb_env_of_this_process();
	struct tb_text output = { 0 };
	struct tb_error ignored;
	int ends[2] = { -1, -1 };
	pid_t pid;
	if (tb_open_pipe(ends, &ignored) &&
	    tb_spawn(&(struct tb_spawn){ argv[0],
					 (char *const *)argv,
					 &env,
					 { TB_DEV_NULL, ends[1], TB_DEV_NULL, TB_DEV_NULL } },
		     &pid, &ignored)) {
		tb_close(&ends[1]);
		read_until_closed(&ends[0], &output);
		kill(pid, SIGKILL);
		waitpid(pid, NULL, 0);
	}
	tb_close(&ends[0]);
	tb_close(&ends[1]);
	tb_strings_free(&env);
	return tb_text_take(&output);
}

static struct tb_source from_git(void)
{
	char *status = git_status();
	struct tb_source source = { .commit = tb_field_text(status, "# branch.oid"),
				    .branch = tb_field_text(status, "# branch.head") };
	TB_EACH_PART(line, status, "\n")
		source.dirty |= *line && *line != '#';
	if (tb_equal(source.branch, "(detached)"))
		tb_replace(&source.branch, NULL);
	free(status);
	return source;
}

static void prefer_service(const struct service *service, struct tb_source *source)
{
	char *commit = variable(service->commit);
	source->dirty &= tb_equal(commit, source->commit);
	tb_replace(&source->commit, commit);
	tb_replace(&source->branch, variable(service->branches[0]));
	if (!source->branch)
		source->branch = variable(service->branches[1]);
}

struct tb_source tb_read_source(void)
{
	struct tb_source source = from_git();
	const struct service *service = services;
	while (service < services + TB_COUNT(services) && !is_hash(getenv(service->commit)))
		service++;
	if (service < services + TB_COUNT(services))
		prefer_service(service, &source);
	if (is_hash(source.commit))
		return source;
	tb_record_free(&tb_source_type, &source);
	return (struct tb_source){ .record.absent = true };
}
