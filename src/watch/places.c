#include "watch/places.h"

#include <inttypes.h>

#include "os/file.h"
#include "probe/runtimes/runtimes.h"

/* Templates can run to pages, so their arguments are left out. */
static char *without_arguments(const char *name)
{
	struct tb_text text = { 0 };
	int depth = 0;
	if (strstr(name, "operator<") || strstr(name, "operator>") || strstr(name, "operator->"))
		return tb_strdup(name);
	for (; *name; name++) {
		depth += *name == '<';
		if (depth == 0)
			tb_text_bytes(&text, name, 1);
		depth -= *name == '>' && depth > 0;
	}
	return tb_text_take(&text);
}

/* A new string, or NULL. */
static char *name_of(const struct tb_stack_frame *frame)
{
	const char *symbol = tb_elf_function_at(frame->code->file->elf, frame->address).name;
	if (!symbol)
		return NULL;
	char *name = tb_demangle(symbol);
	/* Rust starts a method with its type in brackets. */
	if (*name != '<')
		tb_replace(&name, without_arguments(name));
	return name;
}

/* A standard library's, which the compiler has put in the program. */
static bool is_standard_function(const char *name)
{
	static const char *const prefixes[] = {
		"std::", "<std::",    "core::",	  "<core::", "alloc::",	  "<alloc::", "parking_lot",
		"__",	 "pthread_",  "runtime.", "sync.",   "internal/", "syscall.", "os.",
		"net.",	 "net/http.", "time.",	  "io.",     "bufio.",	  "gosave_",
	};
	for (size_t i = 0; i < TB_COUNT(prefixes); i++)
		if (tb_after(name, prefixes[i]))
			return !strstr(name, "_MOD_") && !tb_after(name, "__pyx");
	return false;
}

/* Code through which a program waits or allocates, and which it did not write. */
static bool is_plumbing(const struct tb_stack_frame *frame)
{
	const struct tb_code_file *file = frame->code->file;
	if (file->role == TB_SYSTEM_CODE || file->role == TB_OPENMP_CODE || !file->elf ||
	    (file->runtime && file->runtime->takes_programs_locks))
		return true;
	char *name = name_of(frame);
	bool is_standard = is_standard_function(name);
	free(name);
	return is_standard;
}

/* The innermost of each kind in a stack; NULL where it has none. */
struct frames {
	const struct tb_stack_node *native;
	const struct tb_stack_frame *any_native, *own, *library, *name;
};

static struct frames frames_of(const struct tb_stacks *stacks, uint32_t stack)
{
	struct frames found = { 0 };
	for (const struct tb_stack_node *node = tb_stack_node(stacks, stack); node;
	     node = tb_stack_node(stacks, node->parent)) {
		const struct tb_stack_frame *frame = &node->frame;
		if (frame->kind == TB_NATIVE_FRAME && !found.native && !is_plumbing(frame))
			found.native = node;
		if (frame->kind == TB_NATIVE_FRAME && !found.any_native &&
		    tb_elf_is_go(frame->code->file->elf))
			found.any_native = frame;
		if (frame->kind == TB_OWN_FRAME && !found.own)
			found.own = frame;
		if (frame->kind == TB_LIBRARY_FRAME && !found.library)
			found.library = frame;
		if (frame->kind == TB_NAME_FRAME && !found.name)
			found.name = frame;
	}
	return found;
}

/* A new string, or NULL. */
static char *nearest_caller(const struct tb_stacks *stacks, const struct tb_stack_node *node)
{
	char *name = NULL;
	while (!name && (node = tb_stack_node(stacks, node->parent)))
		if (node->frame.kind == TB_NATIVE_FRAME && !is_plumbing(&node->frame))
			name = name_of(&node->frame);
	return name;
}

static void name_native(struct tb_place *place, const struct tb_stack_frame *frame, bool with_line)
{
	struct tb_source_line line = { 0 };
	place->module = tb_strdup(frame->code->file->name);
	place->function = name_of(frame);
	place->approximate = frame->is_scanned;
	if (with_line && place->function)
		line = tb_elf_line_at(frame->code->file->elf, frame->address);
	if (line.path && line.number) {
		place->file = tb_strdup(tb_base_name(line.path));
		place->line = line.number;
	}
}

static void name_source(struct tb_place *place, const struct tb_source_frame *source)
{
	place->function = tb_strdup(source->function);
	place->module = tb_strdup(tb_base_name(source->path));
	if (source->line) {
		place->file = tb_strdup(place->module);
		place->line = source->line;
	}
}

struct tb_place tb_place_of(const struct tb_stacks *stacks, uint32_t stack, bool with_line)
{
	struct frames frames = frames_of(stacks, stack);
	const struct tb_stack_frame *source = frames.own ? frames.own : frames.library;
	const struct tb_stack_frame *native =
		frames.native ? &frames.native->frame : frames.any_native;
	struct tb_place place;
	tb_record_start(&tb_place_type, &place);
	place.share = 0;
	place.thread = frames.name ? tb_strdup(frames.name->source.function) : NULL;
	if (source) {
		name_source(&place, &source->source);
		place.library = native ? tb_strdup(native->code->file->name) : NULL;
		place.callee = native && !native->is_scanned ? name_of(native) : NULL;
	} else if (native) {
		name_native(&place, native, with_line);
		place.caller = !place.function && frames.native
				       ? nearest_caller(stacks, frames.native)
				       : NULL;
		if (place.caller)
			place.function = tb_format("+0x%" PRIx64, native->address);
	}
	return place;
}

/* Code with no name is gathered by its file and its caller. */
char *tb_place_key(const struct tb_stacks *stacks, uint32_t stack)
{
	struct tb_place place = tb_place_of(stacks, stack, false);
	char *key = tb_format(
		"%s %s", tb_text_or(place.module, ""),
		tb_text_or(place.caller, tb_text_or(place.function, tb_text_or(place.thread, ""))));
	tb_record_free(&tb_place_type, &place);
	return key;
}

char *tb_frame_in_words(const struct tb_stack_frame *frame)
{
	if (frame->kind == TB_NAME_FRAME)
		return tb_strdup(frame->source.function);
	if (frame->kind == TB_WAIT_FRAME)
		return tb_format("[%s]", frame->source.function);
	if (frame->kind != TB_NATIVE_FRAME)
		return tb_format("%s (%s)", frame->source.function,
				 tb_base_name(frame->source.path));
	char *name = name_of(frame);
	const char *module = frame->code->file->name;
	tb_replace(&name, name ? tb_format("%s (%s)", name, module) : tb_format("(%s)", module));
	return name;
}
