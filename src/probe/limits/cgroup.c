#include "probe/limits/cgroup.h"

#include "os/file.h"

enum { DEEPEST_CGROUP = 256 };

struct tb_cgroup_files tb_cgroup_files_read(const char *root, const char *process)
{
	/* Always our own mounts: they are where we can read any process's cgroup. */
	char *mounts = tb_root_read(root, "/proc/self/mountinfo");
	return (struct tb_cgroup_files){
		.membership = tb_root_read(root, "%s/cgroup", process),
		.cpuset = tb_root_read(root, "%s/cpuset", process),
		.mounts = mounts ? mounts : tb_root_read(root, "/proc/mounts"),
	};
}

void tb_cgroup_files_free(struct tb_cgroup_files *files)
{
	free(files->membership);
	free(files->cpuset);
	free(files->mounts);
}

struct membership {
	char *path;
	char *controllers; /* of a v1 hierarchy; NULL for v2 */
};

/* Lines are "ID:CONTROLLERS:PATH". A hybrid host lists "0::/" even for a controller on v1. */
static struct membership find_membership(const char *text, const char *controller)
{
	struct membership found = { 0 };
	char *copy = tb_strdup(text), *lines = copy;
	for (char *line; !found.controllers && (line = strsep(&lines, "\r\n"));) {
		strsep(&line, ":");
		const char *controllers = strsep(&line, ":");
		if (!line || (*controllers && !tb_has_word(controllers, ",", controller)))
			continue;
		tb_replace(&found.path, tb_strdup(line));
		found.controllers = *controllers ? tb_strdup(controllers) : NULL;
	}
	free(copy);
	return found;
}

/* The kernel writes a space as \040. */
static char *unescape(char *field)
{
	char *out = field;
	for (const char *in = field; *in; in++) {
		bool octal = *in == '\\' && strspn(in + 1, "01234567") >= 3;
		*out++ = octal ? (char)((in[1] - '0') << 6 | (in[2] - '0') << 3 | (in[3] - '0'))
			       : *in;
		in += octal ? 3 : 0;
	}
	*out = '\0';
	return field;
}

struct mount {
	const char *root, *point, *type, *options;
};

/* mountinfo: "ID PARENT DEV ROOT POINT ... - TYPE SOURCE OPTIONS"; mounts: "SOURCE POINT TYPE
 * OPTIONS". */
static bool parse_mount(char *line, struct mount *mount)
{
	char *tail = strstr(line, " - "), *fields[5];
	if (tail)
		*tail = '\0';
	for (int i = 0; i < 5; i++)
		fields[i] = strsep(&line, " ");
	if (!fields[tail ? 4 : 3])
		return false;
	if (!tail) {
		*mount = (struct mount){ "/", unescape(fields[1]), fields[2], fields[3] };
		return true;
	}
	tail += 3;
	*mount = (struct mount){ unescape(fields[3]), unescape(fields[4]), strsep(&tail, " "),
				 NULL };
	strsep(&tail, " ");
	mount->options = tail;
	return true;
}

static bool holds(const struct mount *mount, const char *controller, bool v2)
{
	if (v2)
		return tb_equal(mount->type, "cgroup2");
	return tb_equal(mount->type, controller) ||
	       (tb_equal(mount->type, "cgroup") && tb_has_word(mount->options, ",", controller));
}

/* The part of `path` below a mount's root, or NULL. In a container the root is a prefix of it. */
static const char *below(const char *path, const char *root)
{
	const char *rest = tb_equal(root, "/") ? path : tb_after(path, root);
	return rest && (*rest == '/' || !*rest) && !tb_has_word(rest, "/", "..") ? rest : NULL;
}

static void list_levels(const char *point, const char *rest, struct tb_strings *levels)
{
	char *folder = tb_format("%s%s", point, rest && !tb_equal(rest, "/") ? rest : "");
	tb_strings_free(levels);
	tb_strings_add(levels, folder);
	for (char *slash;
	     levels->count < DEEPEST_CGROUP && (slash = strrchr(folder + strlen(point), '/'));) {
		*slash = '\0';
		tb_strings_add(levels, folder);
	}
	free(folder);
}

/* Of several mounts, the one that shows most ancestors serves, unless a later one covers it. */
static bool find_mount(const char *mounts, const char *controller, const char *path,
		       struct tb_cgroup *group)
{
	char *copy = tb_strdup(mounts), *lines = copy;
	const char *chosen = NULL;
	size_t best = 0;
	struct mount mount;
	for (char *line; (line = strsep(&lines, "\r\n"));) {
		if (!parse_mount(line, &mount) || !holds(&mount, controller, group->v2))
			continue;
		const char *rest = below(path, mount.root);
		size_t shown = rest ? strlen(rest) + 2 : 1;
		if (shown > best || tb_equal(mount.point, chosen)) {
			best = shown;
			chosen = mount.point;
			list_levels(mount.point, rest, &group->levels);
		}
	}
	free(copy);
	return best > 0;
}

struct tb_cgroup tb_cgroup_find(const struct tb_cgroup_files *files, const char *controller)
{
	struct membership member = find_membership(files->membership, controller);
	const char *path = member.path					     ? member.path
			   : files->cpuset && tb_equal(controller, "cpuset") ? files->cpuset
									     : "/";
	/* Without a membership file, a v1 mount of the controller is the only sign of v1. */
	struct tb_cgroup group = { .v2 = member.path && !member.controllers };
	if (!find_mount(files->mounts, controller, path, &group) && !member.controllers) {
		group.v2 = true;
		find_mount(files->mounts, controller, path, &group);
	}
	if (!files->mounts) {
		char *usual = tb_format("/sys/fs/cgroup%s%s", group.v2 ? "" : "/",
					group.v2 ? "" : member.controllers);
		list_levels(usual, below(path, "/"), &group.levels);
		free(usual);
	}
	free(member.path);
	free(member.controllers);
	return group;
}
