tbench(1)

# NAME

tbench - benchmark and diagnose threads and streams

# SYNOPSIS

*tbench probe* [_OPTION_...]++
*tbench exec* [_OPTION_...] -- _COMMAND_...++
*tbench run* [_BENCHMARK_...] [_OPTION_...] [-- _COMMAND_...]++
*tbench watch* [_OPTION_...] {-- _COMMAND_... | *--pid* _PID_}++
*tbench compare* [_OPTION_...] _REPORT_...++
*tbench show* [_OPTION_...] _REPORT_

# DESCRIPTION

tbench says how many threads and streams to use on a machine, why a program is
not getting faster, and whether a change or other hardware made it slower.
Results go to standard output, and progress and messages to standard error.

A _LIST_ has commas between its values, and \\, is a literal comma. Built-in
numeric axes also take 1-8, 1-64:x2 and the suffixes Ki, Mi and Gi. A _REPORT_
may be - for standard input, or results from hyperfine, Google Benchmark or
pytest-benchmark. An option followed by ... may be repeated.

It is unrelated to the tbench of the dbench package.

# COMMANDS

## probe

Prints the budget of threads and its evidence, the machine, and the threads that
each runtime will start here.

*--print* threads|env|cpus
	Only the count; shell lines to eval; or a CPU list for each worker.

*--workers* _N_
	Split the budget among _N_ processes.

*--worker* _I_
	One share of those, counted from 0. Without it, a count is the smallest
	share's.

*--save* _DIR_
	Save the files that probe reads in a new folder.

*--sysroot* _DIR_
	Replay a saved tree. Variables still come from the caller.

*--topology* _XML_
	Replay a file from lstopo.

*--cpuid* _FILE_
	Replay a CPUID dump from AIDA64 or libcpuid.

## exec

Sets what *probe --print env* prints, then becomes the command. With *--strict*
it refuses to start if a warning remains.

*--workers* _N_
	As for probe.

*--worker* _I_
	As for probe. The default is the launcher's local rank.

*--pin*
	Also bind the command to its CPUs.

## run

Measures launch, wake, forkjoin, gemm, triad, callers, streams and workspace, or
those that are named, or a command. *tbench run --help* lists their axes.

*--threads* _LIST_
	Counts, auto, max or, for a command, inherit. The default is the powers of
	two up to max, with auto, max and the allowed cores.

*--streams* _LIST_
	Sizes of the stream pool.

*--backend* _LIST_
	cpu, cuda or both. One that is named must work.

*--axis* _NAME_=_LIST_...
	The values of any axis. In a command, {_NAME_} stands for the value.

*--env* _NAME_=_LIST_...
	An environment variable as an axis.

*--iter* _N_
	Roots in each repeat of launch (100000).

*--warmup-iter* _N_
	Its untimed roots (10).

*--benchmark-iter* _N_
	Its timed repeats (3).

*--rounds* _N_
	Observations of each case (10).

*--max-rounds* _N_
	With *--by*, the limit for unresolved pairs (160).

*--list*
	Print the cases' ids, and measure nothing.

*--name* _TEXT_
	What a command's ids start with.

*--workers* _LIST_
	How many copies of the command run at once. {worker} is each one's number.

*--metric* _NAME_:_UNIT_:lower|higher=_REGEX_...
	Take a figure from the last line of output that matches: its first group.

*--metric-from* gbench
	Take every row of a Google Benchmark suite.

*--warmup* _N_
	Untimed runs of the command before each case's first round (0).

*--prepare* _COMMAND_
	A shell line to run, untimed, before each run.

*--show-output*
	Pass the command's output on to standard error.

## watch

Samples a process tree. With a command, the summary goes to standard error.

*--pid* _PID_
	Watch a running process, by its own mask, cgroup and environment.

*--duration* _SECONDS_
	Stop watching after this long. A command goes on to its end.

*--interval* _MS_
	A fixed pause between samples. The default is 50, or more to stay cheap.

*--trace* _FILE_
	Write a trace for Perfetto.

## compare

Judges each report against the first. A folder stands for its JSON files.

*--baseline* _FILE_|_DIR_...
	The base is instead those of these that come from a matching machine.

*--best-over* _LIST_
	Take each report at its own best along these axes.

*--fleet*
	Judge each node against the fleet's median.

*--hosts* _FILE_|_LIST_
	With *--fleet*, the nodes that should have reported.

## show

Renders a stored report.

# SHARED OPTIONS

*--gate*
	In compare, and in run with *--by*: let the verdict set the exit status.

*--margin* _PERCENT_
	The change that counts as none (5).

*--allow* _LIST_
	What the gate lets pass: missing, incomplete, machine, no-baseline.

*--by* _AXIS_
	Compare within one report, with the axis' first value as the base.

*--filter* _REGEX_...
	Keep only the ids that match.

*--exclude* _REGEX_...
	Drop the ids that match.

*--format* _FORMAT_
	text, json, markdown, csv, html, junit, gbench, bencher, gha-smaller or
	gha-bigger.

*--json*
	The same as *--format json*.

*-o*, *--output* [_FORMAT_:]_FILE_...
	Also write a file, whole or not at all: in the prefix's format, else the
	extension's, else JSON. %h is the host, and %r the MPI or Slurm rank. An
	interrupted run goes to _FILE_ if that is new, else to _NAME_.partial.json.

*--github-summary*
	Also append Markdown to the step's summary.

*--label* _TEXT_
	A name for the report.

*--timeout* _SECONDS_
	For one observation (120, or 3600 for a command), and for the GPU driver's
	answer (60).

*--cuda-path* _DIR_...
	Look here first for the CUDA driver, cuBLAS and cuDNN.

*--strict*
	Exit with 1 if there is a warning.

*-q*, *--quiet*
	No progress and no notes.

*-h*, *--help*
	Print help.

*--version*
	Print the version.

# EXIT STATUS

*0*
	Done. A back end that is absent and was not asked for is a skip.

*1*
	The gate found a slowdown, or *--strict* met a warning.

*2*
	Bad usage or unreadable input.

*3*
	Could not measure, judge or write.

*128+N*
	Ended by signal N.

exec and watch return the command's own status when that is not 0.

# ENVIRONMENT

*TBENCH_NUM_THREADS*
	Overrides the budget's threads, within 1 and the allowed CPUs.

*TBENCH_CPU_LIMIT*, *SLURM_CPUS_PER_TASK*
	Cap the budget as a quota would. The first takes 2.5 or 2500m.

*TBENCH_CUDA_PATH*
	Folders for *--cuda-path*, with colons between.

*TMPDIR*
	Where workspace maps its file.

*NO_COLOR*
	Turns colour off.

# SEE ALSO

*tbench-report*(5), *tbench-findings*(7)
