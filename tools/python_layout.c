/* Prints the row of src/stack/python_layouts.def for the CPython whose headers it is built with. */
#define Py_BUILD_CORE 1
#include <Python.h>
#include <frameobject.h>
#include <internal/pycore_interp.h>
#include <internal/pycore_runtime.h>
#include <stddef.h>
#if PY_MINOR_VERSION >= 11
#include <internal/pycore_frame.h>
#endif

#define PUT(name, offset) printf("\t." #name " = %zu,\n", (size_t)(offset))
#define IN_TABLE(name, member) PUT(name, offsetof(_Py_DebugOffsets, member))

#if PY_MINOR_VERSION >= 13
static void put_offsets(void)
{
	IN_TABLE(first_interpreter, runtime_state.interpreters_head);
	IN_TABLE(first_thread, interpreter_state.threads_head);
	IN_TABLE(gil_holder, interpreter_state.gil_runtime_state_holder);
	IN_TABLE(collector, interpreter_state.gc);
	IN_TABLE(is_collecting, gc.collecting);
	IN_TABLE(next_thread, thread_state.next);
	IN_TABLE(pthread, thread_state.thread_id);
	IN_TABLE(frame, thread_state.current_frame);
	IN_TABLE(previous_frame, interpreter_frame.previous);
	IN_TABLE(code, interpreter_frame.executable);
	IN_TABLE(instruction, interpreter_frame.instr_ptr);
	IN_TABLE(file_name, code_object.filename);
	IN_TABLE(function_name, code_object.qualname);
	IN_TABLE(line_table, code_object.linetable);
	IN_TABLE(first_line, code_object.firstlineno);
	IN_TABLE(instructions, code_object.co_code_adaptive);
	IN_TABLE(type, pyobject.ob_type);
	IN_TABLE(string_length, unicode_object.length);
	IN_TABLE(string_state, unicode_object.state);
	IN_TABLE(characters, unicode_object.asciiobject_size);
	IN_TABLE(bytes_length, bytes_object.ob_size);
	IN_TABLE(bytes, bytes_object.ob_sval);
#if PY_MINOR_VERSION >= 14
	IN_TABLE(own_instructions, code_object.co_tlbc);
	IN_TABLE(own_index, interpreter_frame.tlbc_index);
#endif
}
#else
static void put_frame_offsets(void)
{
#if PY_MINOR_VERSION >= 11
	PUT(frame, offsetof(PyThreadState, cframe));
	PUT(frame_within, offsetof(_PyCFrame, current_frame));
	PUT(previous_frame, offsetof(_PyInterpreterFrame, previous));
	PUT(code, offsetof(_PyInterpreterFrame, f_code));
	PUT(instruction, offsetof(_PyInterpreterFrame, prev_instr));
	PUT(function_name, offsetof(PyCodeObject, co_qualname));
	PUT(instructions, offsetof(PyCodeObject, co_code_adaptive));
	PUT(first_thread, offsetof(PyInterpreterState, threads.head));
#else
	PUT(frame, offsetof(PyThreadState, frame));
	PUT(previous_frame, offsetof(PyFrameObject, f_back));
	PUT(code, offsetof(PyFrameObject, f_code));
	PUT(instruction, offsetof(PyFrameObject, f_lasti));
	PUT(function_name, offsetof(PyCodeObject, co_name));
	PUT(first_thread, offsetof(PyInterpreterState, tstate_head));
#endif
}

static void put_offsets(void)
{
	put_frame_offsets();
	PUT(first_interpreter, offsetof(_PyRuntimeState, interpreters.head));
#if PY_MINOR_VERSION >= 12
	PUT(gil_holder, offsetof(PyInterpreterState, _gil.last_holder));
#else
	PUT(gil_holder, offsetof(_PyRuntimeState, ceval.gil.last_holder));
#endif
	PUT(collector, offsetof(PyInterpreterState, gc));
	PUT(is_collecting, offsetof(struct _gc_runtime_state, collecting));
	PUT(next_thread, offsetof(PyThreadState, next));
	PUT(pthread, offsetof(PyThreadState, thread_id));
	PUT(file_name, offsetof(PyCodeObject, co_filename));
#if PY_MINOR_VERSION >= 10
	PUT(line_table, offsetof(PyCodeObject, co_linetable));
#else
	PUT(line_table, offsetof(PyCodeObject, co_lnotab));
#endif
	PUT(first_line, offsetof(PyCodeObject, co_firstlineno));
	PUT(type, offsetof(PyObject, ob_type));
	PUT(string_length, offsetof(PyASCIIObject, length));
	PUT(string_state, offsetof(PyASCIIObject, state));
	PUT(characters, sizeof(PyASCIIObject));
	PUT(bytes_length, offsetof(PyVarObject, ob_size));
	PUT(bytes, offsetof(PyBytesObject, ob_sval));
}
#endif

int main(void)
{
	printf("PYTHON(%d,\n", PY_MINOR_VERSION);
	put_offsets();
	printf(")\n");
	return 0;
}
